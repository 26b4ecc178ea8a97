"""Ranks the translations of a source phrase as the search does, to keep only the best."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

import tilmach_native as native
from tilmach_common.errors import ModelError
from tilmach_common.model.vocabulary import Ids, Sentences
from tilmach_common.ngram.language_model import LanguageModel
from tilmach_decoder.lm_combination import LmCombination, weighted_model

_BATCH_PHRASES = 100_000  # a combination of language models grows as it is used


@dataclass(frozen=True)
class TargetScorer:
    """Scores target phrases out of context, by the language models and the word penalty."""

    lm: LanguageModel | LmCombination
    weights: dict[str, float]

    def scores(self, phrases: Sentences) -> NDArray[np.float64]:
        scores = -self.weights.get("word_penalty", 0.0) * phrases.lengths.astype(np.float64)
        for first in range(0, len(phrases), _BATCH_PHRASES):
            automaton, weight = weighted_model(self.lm, self.weights)
            offsets = phrases.offsets[first : first + _BATCH_PHRASES + 1]
            try:
                batch = automaton.score_phrases(phrases.words, offsets)
            except native.DamagedModel as error:
                raise ModelError(f"a language model is damaged: {error}") from None
            scores[first : first + _BATCH_PHRASES] += weight * np.array(batch)
        return scores


def best_rows(sources: Ids, scores: NDArray[np.float64], limit: int) -> NDArray[np.intp]:
    """The rows with the `limit` highest scores for each source phrase. 0 means no limit."""
    order = np.lexsort((-scores, sources))
    ranks = np.arange(len(order)) - np.searchsorted(sources[order], sources[order])
    return order[ranks < limit] if limit else order
