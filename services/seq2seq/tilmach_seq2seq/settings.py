"""What an attention model is made of. It needs no PyTorch, so the command line can name choices."""

from dataclasses import asdict, dataclass
from enum import StrEnum
from pathlib import Path
from typing import Self

from tilmach_common.manifest import SEQ2SEQ
from tilmach_common.storage import read_json, write_json

# Within a model.
NETWORK_FOLDER, SEARCH_FOLDER = f"{SEQ2SEQ}/network", f"{SEQ2SEQ}/search"
GRANULARITY = "morpheme"


class Arch(StrEnum):
    LSTM = "lstm"
    TRANSFORMER = "transformer"


@dataclass(frozen=True)
class Shape:
    arch: Arch
    width: int = 256
    dropout: float = 0.2
    # Of a Transformer. A shallow decoder loses little, and makes the search fast.
    encoder_layers: int = 3
    decoder_layers: int = 2
    heads: int = 4


@dataclass(frozen=True)
class NetworkSettings:
    shape: Shape
    longest_source: int  # that training saw often enough, in subwords
    length_ratio: float  # target over source, in training

    @classmethod
    def load(cls, folder: Path) -> Self:
        fields = read_json(folder / "settings.json")
        return cls(**fields | {"shape": Shape(**fields["shape"])})

    def save(self, folder: Path) -> None:
        write_json(folder / "settings.json", asdict(self))


@dataclass(frozen=True)
class SearchSettings:
    beam_width: int = 10
    alpha: float = 0.7  # a score is the log probability over the length to this power

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(**read_json(folder / "settings.json"))

    def save(self, folder: Path) -> None:
        write_json(folder / "settings.json", asdict(self))

    def score(self, log_probability: float, length: float) -> float:
        """The length counts the sentence's end."""
        return log_probability / length**self.alpha


@dataclass(frozen=True)
class Seq2seqOptions:
    """What a user asks of training. It ends at whichever limit comes first."""

    arch: Arch = Arch.TRANSFORMER
    minutes: float = 30.0
    epochs: int = 60
