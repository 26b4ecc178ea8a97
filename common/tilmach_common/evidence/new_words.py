"""The source words that only learnt pairs have, and their other forms."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import regex
from rapidfuzz.distance import Prefix

from tilmach_common.text.language import Language

_WORD = regex.compile(r"[\p{L}\p{M}]{2,50}")
_ROOT = 3  # letters that all forms of a word share
_LEAST_SHARED = 5  # letters, unless one form is all of the other's start
_MOST_FORMS = 200  # with one root, that are compared; the newest


def translated_words(source: str, translation: str, language: Language) -> list[str]:
    """Those words of a source that its translation does not copy."""
    copied = translation.casefold()
    return [word for word in _words(source, language) if word.casefold() not in copied]


class NewWords:
    """Words are folded. Forms of one word are told by their common start."""

    def __init__(self, language: Language) -> None:
        self._language = language
        self._by_root: dict[str, Counter[str]] = defaultdict(Counter)

    def add(self, words: Iterable[str]) -> None:
        for word in words:
            self._by_root[word[:_ROOT]][word] += 1

    def remove(self, words: Iterable[str]) -> None:
        for word in words:
            # A new counter, since a translation may be reading the old one.
            self._by_root[word[:_ROOT]] = self._by_root[word[:_ROOT]] - Counter([word])

    def in_text(self, text: str) -> list[str]:
        """The words of a text that are new words, or forms of them."""
        return list(filter(self.relative, _words(text, self._language))) if self._by_root else []

    def relative(self, word: str) -> str | None:
        """The word itself if it was learnt, or else its closest form that was."""
        forms = self._by_root.get(word[:_ROOT])
        if not forms or word in forms:
            return word if forms else None
        best, most = None, (0, 0)
        for form in list(forms)[-_MOST_FORMS:]:
            shared, shorter = Prefix.similarity(word, form), min(len(word), len(form))
            is_form = shared >= min(_LEAST_SHARED, shorter) and shared >= 0.6 * shorter
            if is_form and (score := (shared, -len(form))) > most:
                best, most = form, score
        return best


def _words(text: str, language: Language) -> list[str]:
    return list(dict.fromkeys(map(language.fold, _WORD.findall(text))))
