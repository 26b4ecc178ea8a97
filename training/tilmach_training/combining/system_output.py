"""Reads a system's translations: a sentence a line, or a Moses n-best list."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from tilmach_common import limits
from tilmach_common.errors import InvalidInputError
from tilmach_common.text.lines import read_lines
from tilmach_decoder.moses.escapes import unescape

_SEPARATOR = "|||"
_NBEST_START = re.compile(r"\s*\d+\s*\|\|\|.*\|\|\|")
_LINES_TO_RECOGNISE = 5  # a title may come before a list
_MOST_SKIPPED = 1_000  # sentences in a row that a list may leave out


class Scored(NamedTuple):
    """One translation from a file, with its score and line."""

    text: str
    score: float
    line: int


@dataclass(frozen=True)
class SystemOutput:
    """One outside system's translations of a whole set."""

    path: Path
    sentences: list[list[Scored]]  # each with its translations; an n-best list may give none

    @classmethod
    def read(cls, path: Path) -> "SystemOutput":
        lines = list(read_lines(path))
        first = next((i for i, line in enumerate(lines) if _NBEST_START.match(line)), None)
        if first is None or sum(map(bool, lines[:first])) >= _LINES_TO_RECOGNISE:
            return cls.of_lines(path, lines)
        return cls(path, _read_nbest(path, lines, first))

    @classmethod
    def of_lines(cls, path: Path, lines: Sequence[str]) -> "SystemOutput":
        return cls(path, [[Scored(line, 0.0, number)] for number, line in enumerate(lines, 1)])

    def has_text(self, index: int) -> bool:
        return any(each.text.strip() for each in self.sentences[index])


def match_lengths(files: Sequence[SystemOutput]) -> None:
    """Drops blank lines at the end of a longer file, and refuses any other difference."""
    shortest = min(files, key=lambda file: len(file.sentences))
    count = len(shortest.sentences)
    for file in files:
        if any(map(file.has_text, range(count, len(file.sentences)))):
            raise InvalidInputError(
                f"{file.path} has {len(file.sentences):,} sentences but {shortest.path} has "
                f"{count:,}. Each file must have the same sentences in the same order."
            )
        del file.sentences[count:]


def _read_nbest(path: Path, lines: Sequence[str], first: int) -> list[list[Scored]]:
    sentences: list[list[Scored]] = []
    for number, line in enumerate(lines[first:], first + 1):
        if not line.strip():
            continue
        try:
            sentence, text, _, total, *_ = line.split(_SEPARATOR)
            index, score = int(sentence), float(total)
            if not math.isfinite(score) or abs(score) > 1e30:
                raise ValueError
        except ValueError:
            raise InvalidInputError(
                f"{path}, line {number}: expected a line of an n-best list, "
                "NUMBER ||| translation ||| features ||| score"
            ) from None
        if not 0 <= index <= len(sentences) + _MOST_SKIPPED:
            raise InvalidInputError(f"{path}, line {number}: sentences must be numbered from 0")
        sentences += ([] for _ in range(index + 1 - len(sentences)))
        sentences[index].append(Scored(unescape(text.strip()), score, number))
        if len(sentences[index]) > limits.MAX_NBEST_SIZE:
            raise InvalidInputError(
                f"{path}, line {number}: over {limits.MAX_NBEST_SIZE:,} translations of a sentence"
            )
    for translations in sentences:
        translations.sort(key=lambda each: -each.score)
    return sentences
