"""Scores each target word by itself: its length, and how well the source accounts for it."""

from collections.abc import Sequence

import numpy as np

from tilmach_combiner.ballots import Word
from tilmach_combiner.similarity import Links, Matrix

_FLOOR = 1e-4  # keeps the logarithms bounded
_LEAST_SUPPORT = 0.02


def word_scores(words: Sequence[Word], links: Links | None) -> Matrix:
    """A row for each word, in the order of the native WordScores.

    The lexical scores are IBM Model 1's (Och et al. 2004), counted up from the floor so that they
    reward support, and do not just penalise length. They keep the vote from inventing words.
    """
    scores = np.zeros((len(words), 4), np.float32)
    # Short words agree more often, and would otherwise win too much.
    scores[:, 0] = [0 if word.atom_class else len(word.text) / 10 for word in words]
    if links:
        is_word = np.array([word.text[-1:].isalnum() and not word.atom_class for word in words])
        given_source = links.target_given_source.sum(axis=0)
        given_target = links.source_given_target.sum(axis=0)
        scores[:, 1] = np.log1p(given_source / _FLOOR) / 5 * is_word
        scores[:, 2] = np.log1p(given_target / _FLOOR) / 5 * is_word
        scores[:, 3] = (np.maximum(given_source, given_target) < _LEAST_SUPPORT) * is_word
    return scores
