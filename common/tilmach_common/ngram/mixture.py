"""Mixes the n-gram models of several texts into one (Jelinek and Mercer 1980; Stolcke 2002).

The result is an ordinary back-off model, so a search pays for one model only.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tilmach_common.model.vocabulary import SENTENCE_START, UNKNOWN, Sentences
from tilmach_common.ngram.kneser_ney import smooth, with_boundaries
from tilmach_common.ngram.language_model import BackoffModel
from tilmach_common.ngram.trie import ROOT, NgramTrie, unpack

Mask = NDArray[np.bool_]
Vector = NDArray[np.float64]

_ITERATIONS = 50
_LONGEST_SINGLETON = 3  # that a pruned text keeps; its longer ones are most of it, and say little
_LEAST_MASS = 1e-9


class Mixture:
    """A Kneser-Ney model of each part of a text. A part is a mask over the text's sentences."""

    def __init__(self, text: Sentences, vocabulary_size: int, order: int) -> None:
        self._text = with_boundaries(text)
        self._trie = NgramTrie.of(self._text, vocabulary_size, order)
        self._suffixes = self._trie.suffixes()

    def likelihoods(self, parts: Sequence[Mask], held_out: Mask) -> Vector:
        """The probability of each held-out word, in a row for each part."""
        text, order = self._text, len(self._trie.nodes_at)
        is_predicted = ~np.isin(text.words, (UNKNOWN, SENTENCE_START))
        positions = np.flatnonzero(np.repeat(held_out, text.lengths) & is_predicted)
        sentence_starts = np.repeat(text.offsets[:-1], text.lengths)[positions]
        history = np.minimum(positions - sentence_starts, order - 1)
        nodes = self._trie.nodes_at[history, positions - history]
        return np.array([self._probabilities(part)[nodes] for part in parts])

    def model(self, parts: Sequence[Mask], weights: Sequence[float], pruned: Mask) -> BackoffModel:
        """Long n-grams that occur only once, in a `pruned` sentence, are left out."""
        trie, used = self._trie, np.logical_or.reduce(parts)
        counts = self._counts(used)
        kept = (counts > 1) | (self._counts(used & ~pruned) > 0)
        short = slice(trie.level_starts[: _LONGEST_SINGLETON + 1][-1])
        kept[short] |= counts[short] > 0
        kept[: trie.level_starts[1]] = True
        probabilities = np.zeros(np.count_nonzero(kept))
        for part, weight in zip(parts, weights, strict=True):
            probabilities += weight * self._probabilities(part)[kept]
        numbers = np.cumsum(kept, dtype=np.uint32) - 1
        parents, words = unpack(trie.keys[kept])
        parents, suffixes = numbers[parents], numbers[self._suffixes[kept]]
        # What a context's own n-grams leave is shared out as the shorter context would.
        left, left_in_shorter = (
            np.maximum(1 - np.bincount(parents, each, len(parents)), _LEAST_MASS)
            for each in (probabilities, probabilities[suffixes])
        )
        log_backoffs = np.log(left / left_in_shorter)
        log_backoffs[ROOT] = 0
        return BackoffModel(parents, words, suffixes, np.log(probabilities), log_backoffs)

    def _counts(self, part: Mask) -> NDArray[np.intp]:
        return self._trie.counts(np.repeat(part, self._text.lengths))

    def _probabilities(self, part: Mask) -> Vector:
        return smooth(self._trie, self._suffixes, self._counts(part))[0]


def mixture_weights(likelihoods: Vector) -> Vector:
    """Those under which held-out words are likeliest, found by expectation maximisation."""
    weights = np.full(len(likelihoods), 1 / len(likelihoods))
    for _ in range(_ITERATIONS):
        joint = weights[:, None] * likelihoods
        uses = (joint / joint.sum(axis=0)).sum(axis=1) + 1  # so that no part is ruled out
        weights = uses / uses.sum()
    return weights
