"""Repeats the user's edits of a network's earlier translations in its new ones."""

from collections import Counter
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher

import regex

from tilmach_common.text.language import Language

Words = tuple[str, ...]

_LONGEST_EDIT = 3  # words
_SHORTEST_CONTENT_WORD = 4  # letters; an article or a preposition depends on its sentence
_LEAST_AGREEMENT = 0.4  # of two translations' words; a new one is no edit of the old


class PostEdits:
    """The replacements that most of some corrections make, given each with the network's text."""

    def __init__(self, corrections: Iterable[tuple[str, str]], language: Language) -> None:
        self._language = language
        pairs = [
            (tuple(language.target_words(machine)), tuple(language.target_words(corrected)))
            for machine, corrected in corrections
        ]
        votes = Counter(edit for pair in pairs for edit in dict.fromkeys(self._edits(*pair)))
        self._replacements: dict[str, str] = {}
        for (old, new), count in votes.most_common():
            if count > sum(_contains(corrected, old) for _, corrected in pairs):
                self._replacements.setdefault(language.join(old), language.join(new))

    def apply(self, text: str) -> str:
        if not self._replacements:
            return text
        pattern = r"\b\L<old>\b" if self._language.spaced else r"\L<old>"
        return regex.sub(
            pattern, lambda m: self._replacements[m[0]], text, old=[*self._replacements]
        )

    def _edits(self, machine: Words, corrected: Words) -> Iterable[tuple[Words, Words]]:
        matcher = SequenceMatcher(None, machine, corrected, autojunk=False)
        if matcher.ratio() < _LEAST_AGREEMENT and len(machine) > _LONGEST_EDIT:
            return
        for operation, start, end, new_start, new_end in matcher.get_opcodes():
            old, new = machine[start:end], corrected[new_start:new_end]
            if operation == "replace" and self._is_term(old) and self._is_term(new):
                # A word that is in both texts has only moved.
                kept = [w for w in (*old, *new) if w in machine and w in corrected]
                if not any(map(self._is_content, kept)):
                    yield old, new
                    if len(old) == len(new) > 1 and not any(map(self._is_content, old[:-1])):
                        yield old[-1:], new[-1:]  # its article changed with it

    def _is_term(self, words: Sequence[str]) -> bool:
        is_plain = all(word.replace("-", "").isalpha() for word in words)
        return len(words) <= _LONGEST_EDIT and is_plain and any(map(self._is_content, words))

    def _is_content(self, word: str) -> bool:
        return len(word) >= (_SHORTEST_CONTENT_WORD if self._language.spaced else 2)


def _contains(words: Words, part: Words) -> bool:
    return any(words[start : start + len(part)] == part for start in range(len(words)))
