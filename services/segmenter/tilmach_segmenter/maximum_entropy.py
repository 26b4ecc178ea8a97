"""Trains a log-linear model that chooses one of several candidates."""

from array import array
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_array

_MARGIN = 5.0  # by which a right candidate should win (softmax-margin, Gimpel and Smith 2010)
_TEMPERATURE = 1.5  # undoes the overconfidence that the margin brings
_ITERATIONS = 100
_OFTEN = 20  # times in a wrong candidate, for a feature that no right one has
_NEGLIGIBLE = 0.01


class _SparseRows:
    """A matrix of ones that grows a row at a time."""

    def __init__(self) -> None:
        self._columns, self._ends = array("i"), array("i", [0])

    def add(self, columns: Iterable[int]) -> int:
        self._columns.extend(columns)
        self._ends.append(len(self._columns))
        return len(self._ends) - 2

    def matrix(self) -> "csr_array[np.float32]":
        ones = np.ones(len(self._columns), np.float32)
        return csr_array((ones, np.array(self._columns), np.array(self._ends)))


class RankerTrainer:
    """A candidate is a list of parts, and a part is a list of features."""

    def __init__(self) -> None:
        self._ids: dict[str, int] = {}
        self._parts, self._candidates = _SparseRows(), _SparseRows()
        self._sizes: list[int] = []
        self._right: list[bool] = []

    def add_part(self, features: Iterable[str]) -> int:
        ids = self._ids
        return self._parts.add([ids.setdefault(feature, len(ids)) for feature in features])

    def add_choice(self, candidates: Iterable[Sequence[int]], right: Sequence[bool]) -> None:
        """At least one candidate must be right."""
        for parts in candidates:
            self._candidates.add(parts)
        self._sizes.append(len(right))
        self._right += right

    def train(self, precision: float) -> dict[str, float]:
        """Returns the feature weights under which the right candidates are likeliest.

        `precision` is that of the Gaussian prior on each weight.
        """
        if not self._sizes:
            return {}
        candidates, parts = self._candidates.matrix(), self._parts.matrix()
        right, sizes = np.array(self._right, np.float32), np.array(self._sizes)
        starts = np.cumsum(sizes) - sizes
        kept = np.flatnonzero((right @ candidates @ parts > 0) | (parts.sum(axis=0) >= _OFTEN))
        parts = parts[:, kept]

        def loss(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
            scores = (candidates @ (parts @ weights.astype(np.float32))).astype(np.float64)
            scores -= _MARGIN * right
            odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes)) + 1e-300
            total, wanted = np.add.reduceat(odds, starts), np.add.reduceat(odds * right, starts)
            surplus = odds / np.repeat(total, sizes) - odds * right / np.repeat(wanted, sizes)
            return (
                np.log(total / wanted).sum() + precision * np.square(weights).sum() / 2,
                surplus.astype(np.float32) @ candidates @ parts + precision * weights,
            )

        result = minimize(
            loss, np.zeros(len(kept)), jac=True, method="L-BFGS-B", options={"maxiter": _ITERATIONS}
        )
        names = list(self._ids)
        return {
            names[column]: round(weight / _TEMPERATURE, 3)
            for column, weight in zip(kept.tolist(), result.x.tolist(), strict=True)
            if abs(weight) > _NEGLIGIBLE
        }
