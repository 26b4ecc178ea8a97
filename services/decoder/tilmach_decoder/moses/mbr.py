"""Minimum Bayes risk (Kumar and Byrne 2004): picks the translation most like the probable ones."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tilmach_common.model.vocabulary import Ids, Sentences
from tilmach_common.ngram.trie import ROOT, NgramTrie, pack, unpack

_BLEU_ORDER = 4


def minimum_risk(candidates: Sequence[Sequence[int]], scores: Sequence[float], scale: float) -> int:
    """The index of the candidate with the highest expected BLEU against the others."""
    scaled = scale * np.array(scores)
    probabilities = np.exp(scaled - scaled.max())
    losses = 1 - _pairwise_bleu(Sentences.of(candidates))
    np.fill_diagonal(losses, 0)
    return int(np.argmin(losses @ probabilities))


def _pairwise_bleu(candidates: Sentences) -> NDArray[np.float64]:
    """Each row's BLEU with each column as its reference. Counts above unigrams get one added."""
    lengths = candidates.lengths.astype(np.float64)
    rows = np.maximum(lengths, 1)[:, None]
    distinct, words = np.unique(candidates.words, return_inverse=True)
    renumbered = Sentences(words.astype(np.uint32), candidates.offsets)
    unigrams, *longer = NgramTrie.of(renumbered, len(distinct), _BLEU_ORDER).nodes_at
    product = _matches(candidates, unigrams) / rows
    for extra, ngrams in enumerate(longer, 1):
        product *= (_matches(candidates, ngrams) + 1) / (np.maximum(rows - extra, 0) + 1)
    brevity = np.exp(np.minimum(0, 1 - lengths / rows))
    bleu: NDArray[np.float64] = brevity * product ** (1 / _BLEU_ORDER)
    return bleu


def _matches(candidates: Sentences, ngrams: Ids) -> NDArray[np.float32]:
    """For each two candidates, the clipped count of their common n-grams.

    `ngrams` has the one that starts at each word. Each repeat of an n-gram gets a column of its
    own, which makes the lesser of two counts a dot product.
    """
    owners = np.repeat(np.arange(len(candidates)), candidates.lengths)
    keys = np.sort(pack(owners, ngrams)[ngrams != ROOT])
    repeats = np.arange(len(keys)) - np.searchsorted(keys, keys)
    rows, nodes = unpack(keys)
    distinct, columns = np.unique(pack(nodes, repeats), return_inverse=True)
    present = np.zeros((len(candidates), len(distinct)), np.float32)
    present[rows, columns] = 1
    return present @ present.T
