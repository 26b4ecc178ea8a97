"""How close a sentence is to the memory, and so how far the memory's own systems are trusted.

A dev set is of the memory's kind, so tuning cannot show what other text needs. There the tables
guess, while an outside voter knows the language.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from tilmach_common.v1.combiner_pb2 import Candidates
from tilmach_common.v1.common_pb2 import TOKEN_KIND_WORD

_USUAL_PERCENTILE = 92  # of the dev set's sentences, which all count as close
_RAMP = 0.12  # of novelty, from the last of those to where only outside voters count
_SPARE_WORDS = 3  # one new word says little of a short sentence
_LEARNT_NOVELTY = 0.7  # one correction does not make a word as well known as training does
_NEAR_MATCH = 0.6  # similarity


@dataclass(frozen=True)
class Closeness:
    """Falls from 1 to 0 as a sentence's share of new words goes from `usual` to `foreign`."""

    outside_systems: list[str]
    usual: float
    foreign: float

    @classmethod
    def fit(cls, outside_systems: Sequence[str], dev: Sequence[Candidates]) -> Self:
        usual = float(np.percentile(list(map(_novelty, dev)), _USUAL_PERCENTILE))
        return cls(list(outside_systems), usual, usual + _RAMP)

    def of(self, candidates: Candidates) -> float:
        if not any(nbest.system in self.outside_systems for nbest in candidates.lists):
            return 1
        if max(candidates.evidence.weights[::3], default=0) >= _NEAR_MATCH:
            return 1
        return float(np.interp(_novelty(candidates), (self.usual, self.foreign), (1, 0)))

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


def _novelty(candidates: Candidates) -> float:
    words = [token for token in candidates.source if token.kind == TOKEN_KIND_WORD]
    new = sum(
        _LEARNT_NOVELTY if word.is_learnt else word.unknown or bool(word.fallback) for word in words
    )
    return new / (len(words) + _SPARE_WORDS)
