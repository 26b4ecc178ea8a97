"""Gives every n-gram of a corpus a number, so that counting becomes array arithmetic."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tilmach_common.model.vocabulary import Ids, Sentences

Keys = NDArray[np.uint64]
ROOT = 0


def pack(high: NDArray[np.integer], low: NDArray[np.integer]) -> Keys:
    """Joins two 32-bit numbers into one that sorts by the first, then the second."""
    return high.astype(np.uint64) << np.uint64(32) | low.astype(np.uint64)


def unpack(keys: Keys) -> tuple[Ids, Ids]:
    return (keys >> np.uint64(32)).astype(np.uint32), keys.astype(np.uint32)


@dataclass(frozen=True)
class NgramTrie:
    """Node 0 is the empty n-gram and word w is node w + 1. Longer n-grams follow, by length."""

    keys: Keys  # pack(parent, last word) of each node; sorted, if the root's is left out
    level_starts: list[int]  # the first node of each length from 1, then the number of nodes
    nodes_at: Ids  # [length - 1, position]: the n-gram starting there; ROOT if it would not fit

    @classmethod
    def of(cls, text: Sentences, vocabulary_size: int, max_length: int) -> "NgramTrie":
        room = np.repeat(text.offsets[1:], text.lengths) - np.arange(len(text.words))
        nodes_at = np.zeros((max_length, len(text.words)), np.uint32)
        nodes_at[0] = text.words + 1
        levels = [np.zeros(1, np.uint64), np.arange(vocabulary_size, dtype=np.uint64)]
        level_starts = [1, 1 + vocabulary_size]
        for extra in range(1, max_length):
            starts = np.flatnonzero(room > extra)
            keys, ranks = np.unique(
                pack(nodes_at[extra - 1, starts], text.words[starts + extra]), return_inverse=True
            )
            nodes_at[extra, starts] = level_starts[-1] + ranks
            levels.append(keys)
            level_starts.append(level_starts[-1] + len(keys))
        return cls(np.concatenate(levels), level_starts, nodes_at)

    def __len__(self) -> int:
        return len(self.keys)

    def levels(self) -> list[slice]:
        """The nodes of each length, shortest first."""
        return list(map(slice, self.level_starts, self.level_starts[1:]))

    def counts(self, positions: NDArray[np.bool_] | slice = slice(None)) -> NDArray[np.intp]:
        """How often each n-gram starts at these positions of the text."""
        return np.bincount(self.nodes_at[:, positions].ravel(), minlength=len(self))

    def nodes_of(self, text: Sentences) -> Ids:
        """The node of each whole sentence of the text that the trie was made from."""
        return self.nodes_at[text.lengths - 1, text.offsets[:-1]]

    def suffixes(self) -> Ids:
        """For each node, the node of its n-gram without the first word."""
        suffixes = np.zeros(len(self), np.uint32)
        for shorter, longer in zip(self.nodes_at, self.nodes_at[1:], strict=False):
            starts = np.flatnonzero(longer)
            suffixes[longer[starts]] = shorter[starts + 1]
        return suffixes
