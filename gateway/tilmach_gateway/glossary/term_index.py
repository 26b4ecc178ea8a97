"""A glossary's terms, sorted by their words so that a sentence can be looked up word by word."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Self

from tilmach_common import limits
from tilmach_common.text.language import Language
from tilmach_common.text.scripts import script_of
from tilmach_common.text.words import Word
from tilmach_common.v1.translator_pb2 import Term


@dataclass(frozen=True)
class TermIndex:
    """Plain lists, which pass quickly between processes and cost the collector nothing."""

    sources: list[str]  # the keys of a term's words, joined by spaces
    targets: list[str]
    capitals: bytes  # 1 for each term that was typed with a capital, as a name is
    size: int  # how many terms it was made from

    @classmethod
    def of(cls, terms: Iterable[Term], language: Language) -> Self:
        """A later entry for a term replaces an earlier one."""

        @cache
        def keys(part: str) -> tuple[str, str]:
            words = language.words(part)
            typed = [word_key(word, language) for word in words]
            usual = (respelt(word.surface, language) for word in words)
            return " ".join(typed), " ".join(a or b for a, b in zip(usual, typed, strict=True))

        targets: dict[str, str] = {}
        respellings: dict[str, str] = {}
        names = set()
        for term in terms:
            source, target = term.source, term.target.strip()
            limits.check_term(source, term.target)
            parts = source.split(" ") if language.spaced else [source]
            typed, usual = (
                " ".join(filter(None, side)) for side in zip(*map(keys, parts), strict=True)
            )
            targets[typed] = respellings[usual] = target
            if source.lstrip()[0].isupper():
                names.add(typed)
                if other := _hyphenated_otherwise(typed):
                    respellings[other] = target
                    names.add(other)
        size, targets = len(targets), respellings | targets
        sources = sorted(filter(None, targets))
        capitals = bytes(source in names for source in sources)
        return cls(sources, [targets[source] for source in sources], capitals, size)

    def find(self, source: str) -> int | None:
        """The place of a term in the lists."""
        place = bisect_left(self.sources, source)
        return place if self.sources[place : place + 1] == [source] else None

    def goes_on(self, source: str) -> bool:
        """Whether a longer term starts with these words."""
        place = bisect_left(self.sources, source + " ")
        return place < len(self.sources) and self.sources[place].startswith(source + " ")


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
