"""What the analysis of an attention model finds. Showing it needs no PyTorch."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ErrorShares:
    """How often the search or the model is to blame, at one beam width."""

    beam_width: int
    sentences: int
    exact: float
    search_errors: float
    model_errors: float


@dataclass(frozen=True)
class HeatMap:
    """The attention of one translation."""

    line: int
    source: list[str]
    target: list[str]
    attention: list[float]  # a row for each target token


@dataclass(frozen=True)
class Findings:
    """The error analysis and some heat maps."""

    errors: list[ErrorShares]
    heat_maps: list[HeatMap]

    def table(self) -> list[list[str]]:
        rows = [["beam width", "exact", "search errors", "model errors"]]
        for each in self.errors:
            shares = each.exact, each.search_errors, each.model_errors
            rows.append([str(each.beam_width), *(f"{share:.1%}" for share in shares)])
        return rows
