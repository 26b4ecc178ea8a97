"""The ways to vote that training chooses among."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from tilmach_combiner.settings import AlignerName, Vote

_USUAL_BASE = "stem"


@dataclass(frozen=True)
class VoteChoice:
    """One way to vote."""

    vote: Vote
    aligner: AlignerName
    base_granularity: str
    keep_repeats: bool

    def __str__(self) -> str:
        method = "by sentence"
        if self.vote == Vote.WORD:
            method = f"by word, {self.aligner.upper()}"
            if self.aligner == AlignerName.IHMM:
                method += f" through {self.base_granularity}s"
        return f"{method}, with repeats" if self.keep_repeats else method


@dataclass(frozen=True)
class VoteOptions:
    """What the user fixed."""

    vote: Vote | None = None
    aligner: AlignerName | None = None
    base_granularity: str | None = None
    keep_repeats: bool | None = None

    def choices(self, granularities: Sequence[str]) -> list[VoteChoice]:
        """The usual choice, then each that differs from it in one open matter."""
        usual = VoteChoice(
            self.vote or Vote.WORD,
            self.aligner or AlignerName.IHMM,
            self.base_granularity or max(granularities, key=_USUAL_BASE.__eq__),
            bool(self.keep_repeats),
        )
        choices = [usual]
        if usual.vote == Vote.WORD:
            if usual.aligner == AlignerName.IHMM and not self.base_granularity:
                choices += (replace(usual, base_granularity=name) for name in granularities)
            if not self.aligner:
                choices.append(replace(usual, aligner=AlignerName.TER))
        if not self.vote:
            choices.append(replace(usual, vote=Vote.SENTENCE))
        if self.keep_repeats is None:
            choices.append(replace(usual, keep_repeats=True))
        return list(dict.fromkeys(choices))
