"""A glossary's terms, sorted by their words so that a sentence can be looked up word by word."""

from bisect import bisect_left
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cache
from typing import Self

from tilmach_common import limits
from tilmach_common.text.language import Language
from tilmach_common.text.scripts import script_of
from tilmach_common.text.words import Word
from tilmach_common.v1.translator_pb2 import Term

_FEWEST_OF_A_STYLE = 10  # capitalised terms, to show that a list capitalises any word


@dataclass(frozen=True)
class TermIndex:
    """Plain lists, which pass quickly between processes and cost the collector nothing."""

    sources: list[str]  # the keys of a term's words, joined by spaces
    targets: list[str]
    spellings: list[str]  # the same words with their case; empty for a term with no capital
    size: int  # how many terms it was made from
    capitalises_all: bool  # as some lists do, so that a first capital does not mark a name

    @classmethod
    def of(cls, terms: Iterable[Term], language: Language) -> Self:
        """A later entry for a term replaces an earlier one, unless their capitals differ."""

        @cache
        def keys(part: str) -> tuple[str, str, str]:
            words = language.words(part)
            typed = [word_key(word, language) for word in words]
            respellings = (respelt(word.surface, language) for word in words)
            usual = (a or b for a, b in zip(respellings, typed, strict=True))
            return " ".join(typed), " ".join(usual), " ".join(word.surface for word in words)

        targets: dict[tuple[str, str], str] = {}
        variants: dict[tuple[str, str], str] = {}
        for term in terms:
            source, target = term.source, term.target.strip()
            limits.check_term(source, term.target)
            parts = source.split(" ") if language.spaced else [source]
            typed, usual, spelling = (
                " ".join(filter(None, side)) for side in zip(*map(keys, parts), strict=True)
            )
            spelling = "" if spelling == spelling.lower() else spelling
            targets[typed, spelling] = variants[usual, spelling] = target
            if spelling[:1].isupper() and (other := _hyphenated_otherwise(typed)):
                variants[other, _hyphenated_otherwise(spelling) or spelling] = target
        size, listed = len(targets), {source for source, _ in targets}
        capitalises_all = _capitalises_all(targets)
        targets |= {key: target for key, target in variants.items() if key[0] not in listed}
        entries = sorted(key for key in targets if key[0])
        return cls(
            [source for source, _ in entries],
            [targets[key] for key in entries],
            [spelling for _, spelling in entries],
            size,
            capitalises_all,
        )

    def find(self, source: str) -> range:
        """The places of a term in the lists: one for each way in which it was capitalised."""
        start = end = bisect_left(self.sources, source)
        while end < len(self.sources) and self.sources[end] == source:
            end += 1
        return range(start, end)

    def goes_on(self, source: str) -> bool:
        """Whether a longer term starts with these words."""
        place = bisect_left(self.sources, source + " ")
        return place < len(self.sources) and self.sources[place].startswith(source + " ")


def _capitalises_all(entries: Collection[tuple[str, str]]) -> bool:
    if any(source[:1].islower() and not spelling for source, spelling in entries):
        return False
    return sum(spelling[:2].istitle() for _, spelling in entries) >= _FEWEST_OF_A_STYLE


def _hyphenated_otherwise(name: str) -> str | None:
    """A name of two parts is written both with a hyphen, which is a word here, and without."""
    match name.split(" "):
        case [first, "-", last]:
            return f"{first} {last}"
        case [first, last] if first.isalpha() and last.isalpha():
            return f"{first} - {last}"
    return None


def word_key(word: Word, language: Language) -> str:
    return language.fold(word.surface + "".join(word.suffixes))


def respelt(word: str, language: Language) -> str | None:
    """A word of another of the language's scripts in its usual one. An acronym is left alone."""
    if len(language.scripts) < 2 or word.isupper() or script_of(word) == language.scripts[0]:
        return None
    return language.transliterate(word, language.scripts[0])
