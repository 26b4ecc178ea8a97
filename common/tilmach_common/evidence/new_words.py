"""The source words that only learnt pairs have, and their other forms."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

import regex

from tilmach_common.text.inflection.lemmatiser import GRAMMARS
from tilmach_common.text.language import Language

_WORD = regex.compile(r"[\p{L}\p{M}]{2,50}")
_SHORTEST_BASE = 3  # letters
_SHORTEST_GUESSED_BASE, _LONGEST_GUESSED_ENDING = 5, 3  # in a language with no grammar


def translated_words(source: str, translation: str, language: Language) -> list[str]:
    """Those words of a source that its translation does not copy."""
    copied = translation.casefold()
    return [word for word in _words(source, language) if word.casefold() not in copied]


class NewWords:
    """Folded words. Two are forms of one word if they may have the same base."""

    def __init__(self, language: Language) -> None:
        self._language = language
        self._by_base: dict[str, Counter[str]] = {}

    def __contains__(self, word: str) -> bool:
        return word in self._by_base.get(word, ())

    def add(self, words: Iterable[str]) -> None:
        for word in words:
            for base in _bases(word, self._language.tag):
                self._by_base.setdefault(base, Counter())[word] += 1

    def remove(self, words: Iterable[str]) -> None:
        for word in words:
            for base in _bases(word, self._language.tag):
                # A new counter, since a translation may be reading the old one.
                self._by_base[base] = self._by_base[base] - Counter([word])

    def in_text(self, text: str) -> list[str]:
        """The words of a text that are new words, or may be forms of them."""
        return list(filter(self.relative, _words(text, self._language))) if self._by_base else []

    def relative(self, word: str) -> str | None:
        """The word itself if it was learnt, or else its closest form that was."""
        if word in self:
            return word
        for base in _bases(word, self._language.tag):
            if forms := list(self._by_base.get(base, ())):
                return min(forms, key=lambda form: (len(form), form))
        return None


@lru_cache(maxsize=1 << 16)
def _bases(word: str, tag: str) -> list[str]:
    """The word, and what may be left of it without an ending. The longest come first."""
    if grammar := GRAMMARS.get(tag):
        bases = {each.base for each in grammar.readings(word) if len(each.base) >= _SHORTEST_BASE}
    else:
        shortest = max(_SHORTEST_GUESSED_BASE, len(word) - _LONGEST_GUESSED_ENDING)
        bases = {word[:end] for end in range(shortest, len(word))}
    return sorted(bases | {word}, key=lambda base: (-len(base), base))


def _words(text: str, language: Language) -> list[str]:
    return list(dict.fromkeys(map(language.fold, _WORD.findall(text))))
