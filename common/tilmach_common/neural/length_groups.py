"""Groups items of about one length, so that a batch has little padding."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray


class LengthGroups:
    """The groups change with each epoch, but not their number."""

    def __init__(self, lengths: NDArray[np.int64], most_tokens: int) -> None:
        self._lengths = lengths
        self._bounds = [0]
        for end, length in enumerate(np.sort(lengths).tolist()):
            if end > self._bounds[-1] and (end + 1 - self._bounds[-1]) * length > most_tokens:
                self._bounds.append(end)

    def __len__(self) -> int:
        return len(self._bounds)

    def epoch(self, rng: np.random.Generator) -> Iterator[list[int]]:
        """Each group's indexes."""
        order = np.argsort(self._lengths + rng.random(len(self._lengths)))
        groups = np.split(order, self._bounds[1:])
        return (groups[index].tolist() for index in rng.permutation(len(groups)))
