"""How close a sentence is to the memory, and so how far the memory's own systems are trusted.

A dev set is of the memory's kind, so tuning cannot show what other text needs. There the tables
guess, while an outside voter knows the language.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from tilmach_common.ngram.language_model import LanguageModel
from tilmach_common.rpc.nbest import check_nbest, hypothesis_tokens
from tilmach_common.v1.combiner_pb2 import Candidates
from tilmach_common.v1.common_pb2 import TOKEN_KIND_WORD

_PERCENTILES = 85, 93  # of the dev set's distances, between which closeness falls
_LEAST_RAMP = 0.03
# One new word, or one surprise, says little of a short sentence.
_SPARE_WORDS, _SPARE_TOKENS = 3, 6
_LEARNT_NOVELTY = 0.7  # one correction does not make a word as well known as training does
_PER_NAT, _PER_SIMILARITY = 0.1, 0.1
_NEAR_MATCH = 0.75  # similarity, from which a sentence is close in any case


@dataclass(frozen=True)
class Closeness:
    """Falls from 1 to 0 as a sentence's distance from the memory goes from `near` to `far`.

    The distance grows with its share of new words, and with how much an outside voter's translation
    surprises the memory's language model. It shrinks with the similarity of its nearest example.
    """

    outside_systems: list[str]
    usual_cost: float  # of a token to that language model, in nats
    near: float
    far: float

    @classmethod
    def fit(
        cls, outside_systems: Sequence[str], dev: Sequence[Candidates], lm: LanguageModel
    ) -> Self:
        costs = [translation_cost(each, outside_systems, lm) for each in dev]
        known = list(filter(None, costs))
        usual = sum(nats for nats, _ in known) / max(1, sum(tokens for _, tokens in known))
        unscaled = cls(list(outside_systems), usual, 0, 0)
        distances = list(map(unscaled._distance, dev, costs))
        near, far = np.percentile(distances, _PERCENTILES).tolist()
        return replace(unscaled, near=near, far=max(far, near + _LEAST_RAMP))

    def of(self, candidates: Candidates, lm: LanguageModel) -> float:
        """It is 1 if no outside voter answered."""
        for nbest in candidates.lists:
            if nbest.system in self.outside_systems:
                check_nbest(nbest)
        cost = translation_cost(candidates, self.outside_systems, lm)
        if not cost or _similarity(candidates) >= _NEAR_MATCH:
            return 1
        return float(np.interp(self._distance(candidates, cost), (self.near, self.far), (1, 0)))

    def outside_only(self, candidates: Candidates) -> Candidates:
        lists = (nbest for nbest in candidates.lists if nbest.system in self.outside_systems)
        return Candidates(source=candidates.source, lists=lists)

    def shifted(self, weights: dict[str, float], closeness: float) -> dict[str, float]:
        """Moves the rest of the memory's systems' weights to the outside ones."""
        result = dict(weights)
        for name, weight in weights.items():
            system, _, kind = name.rpartition(".")
            if system and system not in self.outside_systems and kind.endswith("votes"):
                result[name] = closeness * weight
                for other in self.outside_systems:
                    result[f"{other}.{kind}"] += (
                        (1 - closeness) * weight / len(self.outside_systems)
                    )
        return result

    def _distance(self, candidates: Candidates, cost: tuple[float, int] | None) -> float:
        nats, tokens = cost or (0, 0)
        surprise = (nats - self.usual_cost * tokens) / (tokens + _SPARE_TOKENS)
        return (
            _novelty(candidates) + _PER_NAT * surprise - _PER_SIMILARITY * _similarity(candidates)
        )


def translation_cost(
    candidates: Candidates, systems: Sequence[str], lm: LanguageModel
) -> tuple[float, int] | None:
    """Of the best translation by the first of these systems: its nats, and its tokens."""
    for nbest in candidates.lists:
        if nbest.system in systems and nbest.hypotheses:
            tokens = (token for token in hypothesis_tokens(nbest) if token.text)
            ids = [lm.vocabulary.target_id(token.text, token.atom_class) for token in tokens]
            return -lm.automaton.score_sentence(ids), len(ids) + 1
    return None


def _similarity(candidates: Candidates) -> float:
    return max(candidates.evidence.weights[::3], default=0)


def _novelty(candidates: Candidates) -> float:
    words = [token for token in candidates.source if token.kind == TOKEN_KIND_WORD]
    new = sum(
        _LEARNT_NOVELTY if word.is_learnt else word.unknown or bool(word.fallback) for word in words
    )
    return new / (len(words) + _SPARE_WORDS)
