"""The source words that only learnt pairs have, and their other forms."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple, Self

import regex
from rapidfuzz.distance import Prefix

from tilmach_common.text.language import Language
from tilmach_common.v1.common_pb2 import SourceToken

_WORD = regex.compile(r"[\p{L}\p{M}]{2,50}")
_ROOT = 3  # letters that all forms of a word share
_LONG_BASE = 5  # letters
_LEAST_BASE = 0.45  # of a word


def translated_words(source: str, translation: str, language: Language) -> list[str]:
    """Those words of a source that its translation does not copy."""
    copied = translation.casefold()
    return [word for word in _words(source, language) if word.casefold() not in copied]


class NewWord(NamedTuple):
    """A folded word, and what is left of it without its suffixes."""

    text: str
    base: str

    @classmethod
    def of(cls, morphs: Sequence[SourceToken], text: str) -> Self:
        """A stem that the model lacks is often cut into pieces, so a short first one is not all."""
        ends = accumulate(len(morph.text) for morph in morphs)
        least = max(_ROOT, _LEAST_BASE * len(text))
        return cls(text, text[: next((end for end in ends if end >= least), len(text))])


class NewWords:
    """Forms of one word are told by their common start."""

    def __init__(self, language: Language) -> None:
        self._language = language
        self._by_root: dict[str, Counter[NewWord]] = {}

    def add(self, words: Iterable[NewWord]) -> None:
        for word in words:
            self._by_root.setdefault(word.text[:_ROOT], Counter())[word] += 1

    def remove(self, words: Iterable[NewWord]) -> None:
        for word in words:
            # A new counter, since a translation may be reading the old one.
            self._by_root[word.text[:_ROOT]] = self._by_root[word.text[:_ROOT]] - Counter([word])

    def in_text(self, text: str) -> list[str]:
        """The words of a text that are new words, or may be forms of them."""
        return list(filter(self.relative, _words(text, self._language))) if self._by_root else []

    def relative(self, word: str, cuts: Collection[int] | None = None) -> str | None:
        """The word itself if it was learnt, or else its closest form that was.

        A short base counts only if it ends at one of the word's `cuts`, if those are known.
        """
        best, most = None, (0, 0)
        for form, base in list(self._by_root.get(word[:_ROOT], ())):
            shared = Prefix.similarity(word, form)
            is_long = shared >= max(_LONG_BASE, len(base) - 1)  # a suffix may change a last letter
            has_base = shared >= len(base) and (cuts is None or len(base) in cuts)
            if (is_long or has_base or form == word) and (score := (shared, -len(form))) > most:
                best, most = form, score
        return best


def _words(text: str, language: Language) -> list[str]:
    return list(dict.fromkeys(map(language.fold, _WORD.findall(text))))
