"""The interface of what stands between a language model's embedding and its output layer."""

from abc import ABC, abstractmethod

from torch import Tensor, nn

from tilmach_common.neural.prefix_tree import PrefixTree

State = list[Tensor]  # all that a body remembers of the text so far; empty at the start


class Body(nn.Module, ABC):
    """The layers between a language model's embedding and its output."""

    @abstractmethod
    def forward(self, inputs: Tensor, state: State) -> tuple[Tensor, State]:
        """[time, batch, embedding] in and out. An output depends on no later input."""

    @abstractmethod
    def over_tree(self, inputs: Tensor, tree: PrefixTree) -> Tensor:
        """[nodes, embedding] in and out: what `forward` gives at the end of each prefix."""


def variational_dropout(inputs: Tensor, rate: float, training: bool) -> Tensor:
    """Drops the same units at every step of [time, batch, width] (Gal and Ghahramani 2016)."""
    if not training or not rate:
        return inputs
    return inputs * nn.functional.dropout(inputs.new_ones(inputs.shape[1:]), rate)
