"""Keeps the pairs that can be learnt from, and accounts for the others."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from tilmach.corpus import Corpus, Pair
from tilmach_common.errors import InvalidInputError
from tilmach_common.text.inline_tags import strip_tags
from tilmach_common.text.language import Language
from tilmach_common.text.languages import get_language
from tilmach_common.text.scripts import main_scripts

MAX_TOKENS = 100
MAX_LENGTH_RATIO = 9
_MAX_CHARACTERS = 100 * MAX_TOKENS  # spares tokenising a line that is surely too long
_SAMPLED_PAIRS = 500
_LINES_SHOWN = 5

EMPTY = "a side is empty"
TOO_LONG = f"a side has over {MAX_TOKENS} tokens"
LOPSIDED = f"one side has over {MAX_LENGTH_RATIO} times the tokens of the other"
IN_DEV = "the source sentence is also in the dev set"


@dataclass(frozen=True, slots=True)
class CleanPair:
    raw: Pair
    key: str  # equal for sources that differ only in what normalising removes
    target_words: tuple[str, ...]


class Dropped:
    def __init__(self) -> None:
        self.lines: defaultdict[str, list[int]] = defaultdict(list)  # by reason

    def add(self, reason: str, pair: Pair) -> None:
        self.lines[reason].append(pair.line)

    def summary(self) -> Iterator[str]:
        for reason, lines in self.lines.items():
            shown = ", ".join(map(str, lines[:_LINES_SHOWN]))
            more = ", …" if len(lines) > _LINES_SHOWN else ""
            noun = "lines" if len(lines) > 1 else "line"
            yield f"dropped {len(lines):,}: {reason} ({noun} {shown}{more})"


def clean(
    pairs: Iterable[Pair], source: Language, target: Language, dropped: Dropped
) -> Iterator[CleanPair]:
    for line, *sides in pairs:
        pair = Pair(line, *map(strip_tags, sides))
        if max(len(pair.source), len(pair.target)) > _MAX_CHARACTERS:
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
            yield CleanPair(pair, key, tuple(map(sys.intern, tokens)))


def check_languages(corpus: Corpus, source: str, target: str) -> None:
    """Refuses a corpus whose scripts cannot be those of its languages."""
    sample = corpus.pairs[:: max(1, len(corpus.pairs) // _SAMPLED_PAIRS)]
    found = [
        main_scripts(letter for text in side for letter in text[:_MAX_CHARACTERS])
        for side in ([pair.source for pair in sample], [pair.target for pair in sample])
    ]
    languages = get_language(source), get_language(target)
    for side, language, scripts in zip(("source", "target"), languages, found, strict=True):
        if _may_write(language, scripts):
            continue
        swapped = all(map(_may_write, languages, reversed(found)))
        raise InvalidInputError(
            f"{corpus.name}: the {side} side is in {scripts[0]} script, which {language.tag} does "
            "not use. "
            + ("Source and target look swapped." if swapped else "Check --source and --target.")
        )


def _may_write(language: Language, scripts: list[str]) -> bool:
    return not (language.scripts and scripts) or not set(scripts).isdisjoint(language.scripts)
