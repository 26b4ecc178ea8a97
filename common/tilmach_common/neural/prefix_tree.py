"""Sentences as a trie, so that a prefix which they share is computed once."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor


@dataclass(frozen=True)
class PrefixTree:
    """Nodes are numbered level by level. A node is a prefix that some sentence goes on from."""

    tokens: Tensor  # [nodes] the prefix's last token
    parents: Tensor  # [nodes] -1 for the root
    levels: list[slice]
    # For every token that is predicted, sentence after sentence:
    contexts: Tensor  # the node before it
    targets: Tensor
    lasts: Tensor  # [sentences] where each one's last token is among those

    @classmethod
    def of(cls, sentences: Sequence[Sequence[int]], device: torch.device) -> "PrefixTree":
        """Each sentence has its start and end marks."""
        lengths = np.array([len(sentence) - 1 for sentence in sentences])
        inputs = np.concatenate([sentence[:-1] for sentence in sentences]).astype(np.int64)
        targets = np.concatenate([sentence[1:] for sentence in sentences]).astype(np.int64)
        starts, base = np.cumsum(lengths) - lengths, inputs.max() + 1
        contexts = np.empty_like(inputs)
        keys, bounds = [], [0]
        for depth in range(lengths.max()):
            places = starts[lengths > depth] + depth
            parents = contexts[places - 1] if depth else -1
            level, nodes = np.unique(parents * base + inputs[places], return_inverse=True)
            contexts[places] = bounds[-1] + nodes
            keys.append(level)
            bounds.append(bounds[-1] + len(level))
        all_parents, tokens = np.divmod(np.concatenate(keys), base)

        def tensor(array: np.ndarray) -> Tensor:
            return torch.from_numpy(array).to(device)

        levels = [slice(*pair) for pair in pairwise(bounds)]
        return cls(
            tensor(tokens),
            tensor(all_parents),
            levels,
            tensor(contexts),
            tensor(targets),
            tensor(starts + lengths - 1),
        )

    def totals(self, scores: Tensor) -> list[float]:
        """Adds up a score for each target into one for each sentence."""
        running = scores.double().cumsum(0)[self.lasts]
        return running.diff(prepend=running.new_zeros(1)).tolist()

    def ancestors(self, distance: int) -> Tensor:
        """[nodes] the node that many tokens back, or -1 if the sentence had not begun."""
        step = torch.cat((self.parents, self.parents.new_full((1,), -1)))  # index -1 stays -1
        nodes = self.parents
        for _ in range(distance - 1):
            nodes = step[nodes]
        return nodes
