"""Keeps the pairs that can be learnt from, and accounts for the others."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from tilmach_common.console import some_lines
from tilmach_common.text.inline_tags import strip_tags
from tilmach_common.text.language import Language
from tilmach_formats.pairs import Pair

MAX_TOKENS = 100
MAX_LENGTH_RATIO = 9
MAX_CHARACTERS = 100 * MAX_TOKENS  # spares tokenising a line that is surely too long

EMPTY = "a side is empty"
TOO_LONG = f"a side has over {MAX_TOKENS} tokens"
LOPSIDED = f"one side has over {MAX_LENGTH_RATIO} times the tokens of the other"
IN_DEV = "the source sentence is also in the dev set"


@dataclass(frozen=True, slots=True)
class CleanPair:
    """A pair that can be learnt from, with its target split into words."""

    raw: Pair
    key: str  # equal for sources that differ only in what normalising removes
    target_words: tuple[str, ...]
    corpus: int = 0  # which of the files that were read it is from


class Dropped:
    """The lines of the pairs that were left out, by reason."""

    def __init__(self) -> None:
        self.lines: defaultdict[str, list[int]] = defaultdict(list)  # by reason

    def add(self, reason: str, pair: Pair) -> None:
        self.lines[reason].append(pair.line)

    def summary(self) -> Iterator[str]:
        for reason, lines in self.lines.items():
            yield f"dropped {len(lines):,}: {reason} ({some_lines(lines)})"


def clean(
    pairs: Iterable[Pair], source: Language, target: Language, dropped: Dropped, corpus: int = 0
) -> Iterator[CleanPair]:
    for line, source_text, target_text, *_ in pairs:
        pair = Pair(line, _one_line(source_text), _one_line(target_text))
        if max(len(pair.source), len(pair.target)) > MAX_CHARACTERS:
            dropped.add(TOO_LONG, pair)
            continue
        words, tokens = source.words(pair.source), target.target_words(pair.target)
        shorter, longer = sorted((len(words), len(tokens)))
        if shorter == 0:
            dropped.add(EMPTY, pair)
        elif longer > MAX_TOKENS:
            dropped.add(TOO_LONG, pair)
        elif longer > MAX_LENGTH_RATIO * shorter:
            dropped.add(LOPSIDED, pair)
        else:
            key = " ".join(source.fold(word.surface + "".join(word.suffixes)) for word in words)
            yield CleanPair(pair, key, tuple(map(sys.intern, tokens)), corpus)


def _one_line(text: str) -> str:
    return strip_tags(text).replace("\n", " ")
