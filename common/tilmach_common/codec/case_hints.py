"""Capitals that the training pairs could not teach: a translator's, or an outside voter's."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import compress

from tilmach_common.codec.casing import Truecaser, free_places
from tilmach_common.text.language import Language

Hint = tuple[str, str, str]  # a word as it was written, between the true forms of its neighbours


def hints_in(words: Sequence[str], truecaser: Truecaser) -> Iterator[Hint]:
    """Of each word whose case is its own, and is not its usual one."""
    forms = ["", *map(truecaser.true_form, words), ""]
    for place, (word, is_free) in enumerate(zip(words, free_places(words), strict=True)):
        if is_free and word != truecaser.usual_form(forms[place + 1]):
            yield forms[place], word, forms[place + 2]


class CaseHints:
    """A hint holds wherever its word has one of the same neighbours."""

    def __init__(self) -> None:
        self._counts = Counter[Hint]()

    def add(self, hints: Sequence[Hint], count: int = 1) -> None:
        """A count of -1 takes them back."""
        for before, word, after in hints:
            for key in ((before, word, "*"), ("*", word, after)):
                self._counts[key] += count

    def applied(self, words: Sequence[str], cased: Sequence[str], language: Language) -> list[str]:
        """`cased` has the words as they would be written without these hints."""
        result, padded, counts = list(cased), ["", *words, ""], self._counts
        for place in compress(range(len(words)), free_places(cased)):
            before, word, after = padded[place : place + 3]
            forms = cased[place], word, language.capitalise(word)
            votes = [counts[before, form, "*"] + counts["*", form, after] for form in forms]
            result[place] = forms[votes.index(max(votes))]
        return result
