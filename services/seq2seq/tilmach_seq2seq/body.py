"""The interface of an encoder with its decoder."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from torch import Tensor, nn

from tilmach_common.neural.prefix_tree import PrefixTree

State = list[Tensor]  # what a decoder remembers, with a row for each hypothesis; empty at the start


class Memory(NamedTuple):
    """A batch of encoded sources. Every tensor has a row for each."""

    embeddings: Tensor  # [batch, source, width]
    present: Tensor  # [batch, source]; False for padding
    encoded: list[Tensor]  # as the body likes

    def select(self, rows: Tensor) -> "Memory":
        return Memory(self.embeddings[rows], self.present[rows], [t[rows] for t in self.encoded])


class Decoded(NamedTuple):
    """What the decoder's layers give for the tokens so far."""

    hidden: Tensor  # [batch, places, width]
    attention: Tensor  # [batch, places, source]


class Body(nn.Module, ABC):
    """The encoder and the decoder, between the embeddings and the output layer."""

    @abstractmethod
    def encode(self, inputs: Tensor, present: Tensor) -> list[Tensor]:
        """Reads [batch, source, width]."""

    @abstractmethod
    def forward(self, inputs: Tensor, memory: Memory) -> Decoded:
        """Whole targets, [batch, time, width]. An output depends on no later input."""

    @abstractmethod
    def step(self, inputs: Tensor, state: State, memory: Memory) -> tuple[Decoded, State]:
        """One more token of each hypothesis, [batch, beam, width]."""

    @abstractmethod
    def over_tree(self, inputs: Tensor, tree: PrefixTree, memory: Memory) -> Decoded:
        """All the prefixes of one source's translations, [1, nodes, width]."""
