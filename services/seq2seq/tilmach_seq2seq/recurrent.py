"""A bidirectional LSTM encoder, additive attention and an LSTM decoder."""

import torch
from torch import Tensor, nn

from tilmach_common.neural.device import run_recurrent
from tilmach_common.neural.prefix_tree import PrefixTree
from tilmach_seq2seq.attention import AdditiveAttention
from tilmach_seq2seq.body import Body, Decoded, Memory, State
from tilmach_seq2seq.dropout import Dropout
from tilmach_seq2seq.settings import Shape


class RecurrentBody(Body):
    """The decoder's first layer asks, and its second reads the answer. As attention does not
    feed back into the first, training needs no loop over time."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        width = shape.width
        self.onward, self.backward = (nn.LSTM(width, width, batch_first=True) for _ in range(2))
        self.merge = nn.Linear(2 * width, width)
        self.encoder_norm = nn.LayerNorm(width)
        self.attention = AdditiveAttention(width, width // 4)
        self.asking = nn.LSTM(width, width, batch_first=True)
        self.reading = nn.LSTM(2 * width, width, batch_first=True)
        self.output = nn.Linear(3 * width, width)
        self.dropout = Dropout(shape.dropout)

    def encode(self, inputs: Tensor, present: Tensor) -> list[Tensor]:
        # Reversing within each length keeps the padding last, and is faster than packing.
        places = torch.arange(present.shape[1], device=present.device)
        mirror = torch.where(present, present.sum(dim=1, keepdim=True) - 1 - places, places)
        mirror = mirror[..., None].expand_as(inputs)
        backward = run_recurrent(self.backward, inputs.gather(1, mirror))[0].gather(1, mirror)
        both = self.dropout(torch.cat((run_recurrent(self.onward, inputs)[0], backward), dim=-1))
        states = self.encoder_norm(self.merge(both))
        return [states, self.attention.key(states)]

    def forward(self, inputs: Tensor, memory: Memory) -> Decoded:
        queries = self.dropout(run_recurrent(self.asking, inputs)[0])
        both, attention = self._with_context(queries, memory)
        return self._output(both, run_recurrent(self.reading, both)[0], attention)

    def step(self, inputs: Tensor, state: State, memory: Memory) -> tuple[Decoded, State]:
        rows = inputs.flatten(0, 1)
        state = state or [torch.zeros_like(rows)] * 4
        first = torch.lstm_cell(rows, state[:2], *self.asking.parameters())
        both, attention = self._with_context(first[0].view_as(inputs), memory)
        second = torch.lstm_cell(both.flatten(0, 1), state[2:], *self.reading.parameters())
        return self._output(both, second[0].view_as(inputs), attention), [*first, *second]

    def over_tree(self, inputs: Tensor, tree: PrefixTree, memory: Memory) -> Decoded:
        levels: list[Decoded] = []
        state: State = []
        above = 0
        for level in tree.levels:
            state = [part[tree.parents[level] - above] for part in state]
            decoded, state = self.step(inputs[:, level], state, memory)
            levels.append(decoded)
            above = level.start
        return Decoded(*(torch.cat(parts, dim=1) for parts in zip(*levels, strict=True)))

    def _with_context(self, queries: Tensor, memory: Memory) -> tuple[Tensor, Tensor]:
        states, keys = memory.encoded
        attention = self.attention(queries, keys, memory.present)
        return torch.cat((queries, attention @ states), dim=-1), attention

    def _output(self, both: Tensor, read: Tensor, attention: Tensor) -> Decoded:
        return Decoded(self.output(self.dropout(torch.cat((both, read), dim=-1))), attention)
