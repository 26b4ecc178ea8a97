"""Finds the text in a CTC network's scores, with the help of the memory's text and a glossary.

The n-grams are of characters. Long ones spell the memory's words and word pairs, and short ones
still suit a form that the memory lacks, which in a rich language is one word in five.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import asdict
from itertools import groupby
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

import tilmach_native as native
from tilmach_common.model.vocabulary import RESERVED, UNKNOWN, Vocabulary
from tilmach_common.ngram.kneser_ney import estimate
from tilmach_common.ngram.language_model import LanguageModel
from tilmach_recognizer.settings import SearchSettings

Scores = NDArray[np.float32]  # [frames, labels] of ln p

BLANK = UNKNOWN  # the label of a frame in which nothing is written

_MOST_CHARACTERS = 8_000_000  # that the n-grams are counted in
_NEARLY = 1.08
_NO_TERMS = native.TermTrie([])


class Reading(NamedTuple):
    """A text, and where the network found it."""

    text: str
    frames: list[int]  # at which each character begins
    probabilities: list[float]  # the network's, of each character

    @property
    def confidence(self) -> float:
        return fmean(self.probabilities or [0])


def learn_ngrams(sentences: Sequence[str], order: int, folder: Path) -> None:
    stride = 1 + sum(map(len, sentences)) // _MOST_CHARACTERS
    vocabulary = Vocabulary()
    # A line or an utterance may start and end at any space of a sentence.
    text = vocabulary.encode(map(_ngram_form, f" {each} ") for each in sentences[::stride])
    estimate(text, len(vocabulary), order).save(folder, vocabulary)


def _ngram_form(character: str) -> str:
    """The n-grams have no say in case, and none in which digit is which."""
    return "0" if character.isdigit() else character.lower()


class Search:
    """Prefix beam search over the labels of one alphabet, which has a space."""

    def __init__(self, alphabet: Vocabulary, ngrams: Path, settings: SearchSettings) -> None:
        self.settings = settings
        self._characters, self._space = alphabet.spellings(), alphabet.id(" ")
        self._lm = LanguageModel.load(ngrams)
        # Letters that the memory lacks get numbers too, so that terms can tell them apart.
        self._forms = Vocabulary(self._lm.vocabulary.tokens)
        words = [self._forms.add(_ngram_form(each)) for each in alphabet.tokens]
        self._lm_words = np.array([native.SKIPPED_WORD] * RESERVED + words, np.uint32)

    def term_trie(self, terms: Iterable[str]) -> native.TermTrie:
        """A term matches at the start of a word, and so also with a suffix."""
        return native.TermTrie([self._ids(f" {term}") for term in terms if term])

    def __call__(self, scores: Scores, terms: native.TermTrie = _NO_TERMS) -> Reading:
        labels, frames = native.prefix_search(
            scores, self._lm.automaton, self._lm_words, self._space, terms, **asdict(self.settings)
        )
        if labels[-1:] == [self._space]:
            del labels[-1], frames[-1]
        if not labels:
            return Reading("", [], [])
        # The search tries a label a little before the frame in which it peaks.
        peaks = [
            scores[start:end, label].max()
            for label, start, end in zip(labels, frames, [*frames[1:], None], strict=True)
        ]
        text = "".join(self._characters[label] for label in labels)
        return Reading(text, frames, np.exp(peaks).tolist())

    def log_probability(self, text: str) -> float:
        """Of the n-grams alone."""
        return self._lm.automaton.score_sentence(self._ids(f" {text} "))

    def _ids(self, text: str) -> list[int]:
        return [self._forms.id(_ngram_form(character)) for character in text]


def greedy_text(scores: Scores, alphabet: Vocabulary) -> str:
    """The best label of each frame, with no search."""
    characters = alphabet.spellings()
    return "".join(characters[label] for label, _ in groupby(scores.argmax(axis=1).tolist()))


def tune(
    search: Search,
    grid: Iterable[SearchSettings],
    errors: Callable[[], float],
) -> None:
    """Leaves the search with the first settings that make nearly the fewest `errors`.

    List light weights first: the n-grams help most on text like the memory's, as dev is.
    """
    found = {}
    for settings in grid:
        search.settings = settings
        found[settings] = errors()
    search.settings = next(s for s, own in found.items() if own <= _NEARLY * min(found.values()))


def error_rate(
    readings: Iterable[Sequence[Hashable]], truths: Sequence[Sequence[Hashable]]
) -> float:
    """Of characters, for strings, or of words, for lists of them."""
    edits = sum(Levenshtein.distance(*pair) for pair in zip(readings, truths, strict=True))
    return edits / max(1, sum(map(len, truths)))
