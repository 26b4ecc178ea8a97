"""Interpolated modified Kneser-Ney estimation (Chen and Goodman 1998)."""

import numpy as np
from numpy.typing import NDArray

from tilmach_common.model.vocabulary import SENTENCE_END, SENTENCE_START, Ids, Sentences
from tilmach_common.ngram.language_model import BackoffModel
from tilmach_common.ngram.trie import ROOT, NgramTrie, unpack

# For text so small or so repetitive that the formula is undefined or out of range.
FALLBACK_DISCOUNTS = (0.0, 0.5, 1.0, 1.5)


def discounts(counts: NDArray[np.integer]) -> NDArray[np.float64]:
    """What to subtract from each count: D(k) = k - (k + 1) Y t(k + 1) / t(k), for k up to 3.

    t(k) is the number of counts equal to k, and Y = t(1) / (t(1) + 2 t(2)).
    """
    t = np.bincount(np.minimum(counts, 5), minlength=6)
    by_count = np.array(FALLBACK_DISCOUNTS)
    if t[1:5].all():
        k = np.arange(1, 4)
        estimated = k - (k + 1) * t[1] / (t[1] + 2 * t[2]) * t[2:5] / t[1:4]
        if (estimated > 0).all():
            by_count[1:] = estimated
    return by_count[np.minimum(counts, 3)]


def estimate(text: Sentences, vocabulary_size: int, order: int) -> BackoffModel:
    trie = NgramTrie.of(with_boundaries(text), vocabulary_size, order)
    suffixes = trie.suffixes()
    probabilities, backoffs = smooth(trie, suffixes, trie.counts())
    return BackoffModel(*unpack(trie.keys), suffixes, np.log(probabilities), np.log(backoffs))


def smooth(
    trie: NgramTrie, suffixes: Ids, plain_counts: NDArray[np.intp]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Each node's probability and back-off weight. A node may have a count of 0.

    p(w | h) = (a(hw) - D) / a(h.) + backoff(h) p(w | h without its first word).
    """
    parents, _ = unpack(trie.keys)
    counts = _adjusted_counts(plain_counts, suffixes)
    probabilities = np.empty(len(trie))
    vocabulary_size = trie.level_starts[1] - 1
    probabilities[ROOT] = 1 / (vocabulary_size - 1)  # the sentence start is never predicted
    backoffs = np.ones(len(trie))
    for level in trie.levels():
        contexts, discount = parents[level], discounts(counts[level])
        totals = np.bincount(contexts, counts[level])[contexts]
        is_seen, totals = totals > 0, np.maximum(totals, 1)
        backoffs[contexts] = np.where(
            is_seen, np.bincount(contexts, discount)[contexts] / totals, 1
        )
        probabilities[level] = (counts[level] - discount) / totals
        probabilities[level] += backoffs[contexts] * probabilities[suffixes[level]]
    probabilities[SENTENCE_START + 1] = 1
    return probabilities, backoffs


def with_boundaries(text: Sentences) -> Sentences:
    places = np.column_stack((text.offsets[:-1], text.offsets[1:])).ravel().astype(np.intp)
    words = np.insert(text.words, places, np.tile((SENTENCE_START, SENTENCE_END), len(text)))
    return Sentences(words, text.offsets + 2 * np.arange(len(text) + 1, dtype=np.uint32))


def _adjusted_counts(plain: NDArray[np.intp], suffixes: Ids) -> NDArray[np.int64]:
    """How many different words precede each n-gram, or its plain count if none can."""
    continuations = np.bincount(suffixes[plain > 0], minlength=len(plain))
    counts = np.where(continuations > 0, continuations, plain)
    counts[SENTENCE_START + 1] = 0
    return counts
