"""Finds weights that maximise expected corpus BLEU (Smith and Eisner 2006).

The brevity penalty is the corpus's own. Sentence-level stand-ins, as in MIRA, can reward
ever longer output.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import Bounds, minimize
from scipy.special import expit

from tilmach_training.tuning.candidate_pool import BLEU_ORDER, Candidates

Vector = NDArray[np.float64]

# Where the pool counts characters too, the aim is BLEU times chrF to this power.
CHRF_POWER = 2.0

_BREVITY_SOFTNESS = 0.005  # rounds the penalty's corner, which has no gradient
_PSEUDO_COUNT = 0.5  # keeps logarithms finite when a tiny dev set matches no 4-gram
_MOST_SCORE_SPREAD = 8.0  # standard deviation within a list, at the start
_ITERATIONS = 40


class ExpectedBleu:
    """The objective of minimum-risk training, as a function of the weights."""

    def __init__(self, candidates: Candidates) -> None:
        self._sizes = candidates.sizes
        self._starts = np.cumsum(self._sizes) - self._sizes
        self._reference_length = candidates.reference_length
        self._statistics = np.ascontiguousarray(candidates.statistics)
        self._characters = np.ascontiguousarray(candidates.characters)
        self._reference_characters = candidates.reference_characters
        # Only differences within a sentence's list matter, and they are small.
        means = np.add.reduceat(candidates.features, self._starts) / self._sizes[:, None]
        self.features = candidates.features - self._spread(means.astype(np.float32))

    def __call__(self, weights: Vector) -> tuple[float, Vector]:
        """ln BLEU of the statistics expected under p ∝ exp(score), and its gradient."""
        scores = self.features @ weights.astype(np.float32)
        odds = np.exp(scores - self._spread(np.maximum.reduceat(scores, self._starts)))
        posteriors = odds / self._spread(np.add.reduceat(odds, self._starts))
        expected = (posteriors @ self._statistics).astype(np.float64) + _PSEUDO_COUNT
        signs = np.repeat((1 / BLEU_ORDER, -1 / BLEU_ORDER), BLEU_ORDER)
        length = expected[BLEU_ORDER]
        shortfall = (self._reference_length / length - 1) / _BREVITY_SOFTNESS
        value = signs @ np.log(expected) - _BREVITY_SOFTNESS * np.logaddexp(0, shortfall)

        slopes = signs / expected
        slopes[BLEU_ORDER] += expit(shortfall) * self._reference_length / length**2
        gains = self._statistics @ slopes.astype(np.float32)
        if self._reference_characters:
            # chrF is 5 matched / (4 in the reference + written).
            matched, written = (posteriors @ self._characters).astype(np.float64) + _PSEUDO_COUNT
            divisor = 4 * self._reference_characters + written
            value += CHRF_POWER * np.log(5 * matched / divisor)
            gains += (
                self._characters @ np.array((1 / matched, -1 / divisor), np.float32) * CHRF_POWER
            )
        gains -= self._spread(np.add.reduceat(posteriors * gains, self._starts))
        return float(value), ((posteriors * gains) @ self.features).astype(np.float64)

    def _spread(self, per_sentence: NDArray[np.float32]) -> NDArray[np.float32]:
        return np.repeat(per_sentence, self._sizes, axis=0)


def maximise_expected_bleu(
    candidates: Candidates,
    start: Vector,
    free: NDArray[np.bool_],
    caution: float,
    moving: NDArray[np.bool_] | None = None,
    bounds: tuple[Vector, Vector] | None = None,
) -> Vector:
    """Changes the `free` weights. If only some are `moving`, the others may still be scaled.

    `caution` is the price of leaving `start`, near which the candidates were found and beyond which
    they say little. `bounds` are the least and the greatest weights, on the scale of `start`.
    """
    objective = ExpectedBleu(candidates)
    # If one candidate has nearly all the probability, there is no gradient to follow.
    score_spread = (objective.features @ (start * free).astype(np.float32)).std()
    scale = np.where(free, 1 / max(1, score_spread / _MOST_SCORE_SPREAD), 1)
    start = start * scale
    spreads = objective.features.std(axis=0, dtype=np.float64)
    # A feature that hardly varies must not get a huge weight from a handful of sentences.
    units = (free if moving is None else moving) / np.maximum(spreads, 0.3)

    def loss(steps: Vector) -> tuple[float, Vector]:
        value, gradient = objective(start + steps * units)
        return (
            100 * (caution * float(steps @ steps) - value),
            100 * (2 * caution * steps - gradient * units),
        )

    # Bringing a weight within its bounds afterwards would undo the balance that the others found.
    limits = np.tile([[-np.inf], [np.inf]], len(start))
    if bounds:
        np.divide(np.array(bounds) * scale - start, units, out=limits, where=units > 0)
    result = minimize(
        loss,
        np.zeros_like(start),
        jac=True,
        method="L-BFGS-B",
        bounds=Bounds(*limits),
        options={"maxiter": _ITERATIONS},
    )
    return np.asarray(start + result.x * units)
