"""The units by which sentences are compared: beginnings of words, numbers and marks."""

import unicodedata
from functools import cache

import numpy as np
import regex

from tilmach_common.model.vocabulary import Vocabulary
from tilmach_training.alignment.documents.lattice import Indexes
from tilmach_training.alignment.documents.sentences import SplitDocument

_WORD = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}]|[[\p{L}\p{M}]--[\p{Han}\p{Hiragana}\p{Katakana}]]+|\d+|\S",
    regex.V1,
)
_STEM_LETTERS = 4  # so that a word's forms, and cognates, are one term
_SAME_MARKS = str.maketrans("。،؛؟、“”„«»「」‘’", '.,;?,"""""""\'\'')


def words_of(text: str) -> list[str]:
    return _WORD.findall(text)


def term_of(word: str) -> str:
    if word.isdecimal():
        return "".join(str(unicodedata.decimal(digit)) for digit in word)
    plain = unicodedata.normalize("NFKC", word).translate(_SAME_MARKS)
    return plain.replace("İ", "i").lower().replace("ı", "i")[:_STEM_LETTERS]


class DocumentTerms:
    """The distinct terms of each sentence, as numbers."""

    def __init__(self, document: SplitDocument) -> None:
        self.vocabulary = Vocabulary()
        self.words: list[str] = []  # each spelling once

        @cache
        def number(word: str) -> int:
            self.words.append(word)
            return self.vocabulary.add(term_of(word))

        rows = [sorted(set(map(number, words_of(text)))) for text in document.sentences]
        self.sizes = np.array([len(row) for row in rows])
        self.offsets = np.append(0, np.cumsum(self.sizes))
        self.terms = np.array([term for row in rows for term in row], np.intp)
        self.owners = np.repeat(np.arange(len(rows)), self.sizes)  # each one's sentence
        self.counts = np.bincount(self.terms, minlength=len(self.vocabulary))
        self.shares = self.counts / len(self.terms)

    def places(self, sentences: range) -> slice:
        return slice(self.offsets[sentences.start], self.offsets[sentences.stop])


def runs(starts: Indexes, lengths: Indexes) -> Indexes:
    """Each range of that start and length, end to end."""
    return np.repeat(starts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())
