"""Stacked LSTM or GRU layers, with weight dropping (Merity, Keskar and Socher 2018)."""

from functools import partial
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn
from torch.func import functional_call

from tilmach_common.neural.device import run_recurrent
from tilmach_common.neural.prefix_tree import PrefixTree
from tilmach_lm.body import Body, State, variational_dropout
from tilmach_lm.settings import Arch, Shape

_BETWEEN_LAYERS, _OF_RECURRENT_WEIGHTS = 0.6, 1.0  # shares of the shape's dropout


class RecurrentBody(Body):
    """Layers of LSTM or GRU cells."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self._is_lstm = shape.arch == Arch.LSTM
        self._dropout = shape.dropout
        widths = (shape.embedding, *[shape.hidden] * (shape.layers - 1), shape.embedding)
        layer = nn.LSTM if self._is_lstm else nn.GRU
        self.layers = nn.ModuleList(layer(*pair) for pair in pairwise(widths))

    def forward(self, inputs: Tensor, state: State) -> tuple[Tensor, State]:
        """A layer's state is [1, batch, width] for a GRU; an LSTM stacks its two parts."""
        after = []
        for depth, layer in enumerate(self.layers):
            if depth:
                inputs = variational_dropout(inputs, self._dropout * _BETWEEN_LAYERS, self.training)
            before = state[depth] if state else None
            parts = torch.split(before, 1) if self._is_lstm and before is not None else before
            run = partial(self._with_dropped_weights, layer) if self.training else layer
            inputs, last = run_recurrent(run, inputs, parts)
            after.append(torch.cat(last) if self._is_lstm else last)
        return inputs, after

    def _with_dropped_weights(self, layer: nn.Module, *arguments: object) -> Any:
        weights = layer.get_parameter("weight_hh_l0")
        dropped = nn.functional.dropout(weights, self._dropout * _OF_RECURRENT_WEIGHTS)
        return functional_call(layer, {"weight_hh_l0": dropped}, arguments)

    def over_tree(self, inputs: Tensor, tree: PrefixTree) -> Tensor:
        for layer in self.layers:
            weights = list(layer.parameters())
            # The extra row is the state before the root, which its parent of -1 picks.
            states = inputs.new_zeros(1 + self._is_lstm, len(inputs) + 1, weights[1].shape[1])
            for level in tree.levels:
                before = states[:, tree.parents[level]]
                if self._is_lstm:
                    after = torch.lstm_cell(inputs[level], before.unbind(), *weights)
                    states[:, level] = torch.stack(after)
                else:
                    states[0, level] = torch.gru_cell(inputs[level], before[0], *weights)
            inputs = states[0, :-1]
        return inputs
