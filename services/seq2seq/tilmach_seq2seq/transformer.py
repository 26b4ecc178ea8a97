"""A small Transformer, normalised before each sublayer."""

import torch
from torch import Tensor, nn

from tilmach_common.neural.prefix_tree import PrefixTree
from tilmach_seq2seq.attention import attend, dot_product_attention, split_heads
from tilmach_seq2seq.body import Body, Decoded, Memory, State
from tilmach_seq2seq.dropout import Dropout
from tilmach_seq2seq.positions import Rotation, sinusoids
from tilmach_seq2seq.settings import Shape

_FEED_FORWARD = 3  # times the width
_INSIDE_LAYERS = 0.5  # share of the shape's dropout
_POSITION_GAIN = 0.5


class Sublayer(nn.Module):
    """Normalises, widens to `inner`, and adds what comes of that back to its input."""

    def __init__(self, shape: Shape, inner: int, outer: int) -> None:
        super().__init__()
        self.heads = shape.heads
        self.norm = nn.LayerNorm(shape.width)
        self.first = nn.Linear(shape.width, inner, bias=False)
        self.last = nn.Linear(outer, shape.width, bias=False)
        self.dropout = Dropout(shape.dropout * _INSIDE_LAYERS)

    def enter(self, inputs: Tensor) -> Tensor:
        return self.first(self.norm(inputs))

    def leave(self, inputs: Tensor, result: Tensor) -> Tensor:
        return inputs + self.dropout(self.last(result))


class FeedForward(Sublayer):
    """The position-wise part of a layer."""

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape, _FEED_FORWARD * shape.width, _FEED_FORWARD * shape.width)

    def forward(self, inputs: Tensor) -> Tensor:
        return self.leave(inputs, self.enter(inputs).relu())


class SelfAttention(Sublayer):
    """Attention of a sequence to itself."""

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape, 3 * shape.width, shape.width)

    def forward(
        self, inputs: Tensor, rotate: Rotation, visible: Tensor | None, past: State
    ) -> tuple[Tensor, State]:
        """`past` is the keys and values of earlier steps. They are returned with the new ones."""
        queries, keys, values = split_heads(self.enter(inputs), 3 * self.heads).chunk(3, dim=1)
        keys = rotate(keys)
        if past:
            keys, values = torch.cat((past[0], keys), dim=2), torch.cat((past[1], values), dim=2)
        mixed = dot_product_attention(rotate(queries), keys, values, visible)
        return self.leave(inputs, mixed), [keys, values]


class SourceAttention(Sublayer):
    """Attention of the target to the source."""

    def __init__(self, shape: Shape) -> None:
        super().__init__(shape, shape.width, shape.width)
        self.keys_and_values = nn.Linear(shape.width, 2 * shape.width, bias=False)

    def read(self, states: Tensor) -> Tensor:
        return split_heads(self.keys_and_values(states), 2 * self.heads)

    def forward(self, inputs: Tensor, read: Tensor, present: Tensor) -> Tensor:
        """A source's hypotheses are queries side by side, so its keys are never copied."""
        queries = self.enter(inputs).view(len(present), -1, inputs.shape[-1])
        keys, values = read.chunk(2, dim=1)
        visible = present[:, None, None]
        mixed = dot_product_attention(split_heads(queries, self.heads), keys, values, visible)
        return self.leave(inputs, mixed.view_as(inputs))


class EncoderLayer(nn.Module):
    """Self-attention, then a feed-forward network."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.own, self.feed_forward = SelfAttention(shape), FeedForward(shape)

    def forward(self, inputs: Tensor, rotate: Rotation, present: Tensor) -> Tensor:
        return self.feed_forward(self.own(inputs, rotate, present[:, None, None], [])[0])


class DecoderLayer(nn.Module):
    """Self-attention, attention to the source, then a feed-forward network."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.own, self.source = SelfAttention(shape), SourceAttention(shape)
        self.feed_forward = FeedForward(shape)


class TransformerBody(Body):
    """One more head follows the last layer. Its weights are the attention that is shown."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self._head_width = shape.width // shape.heads
        self.encoder = nn.ModuleList(EncoderLayer(shape) for _ in range(shape.encoder_layers))
        self._layers = [DecoderLayer(shape) for _ in range(shape.decoder_layers)]
        self.decoder = nn.ModuleList(self._layers)
        self.encoder_norm, self.decoder_norm = nn.LayerNorm(shape.width), nn.LayerNorm(shape.width)
        self.query, self.key = (nn.Linear(shape.width, self._head_width) for _ in range(2))

    def encode(self, inputs: Tensor, present: Tensor) -> list[Tensor]:
        states, rotate = self._place(inputs, torch.arange(inputs.shape[1], device=inputs.device))
        for layer in self.encoder:
            states = layer(states, rotate, present)
        states = self.encoder_norm(states)
        return [*(layer.source.read(states) for layer in self._layers), self.key(states)]

    def forward(self, inputs: Tensor, memory: Memory) -> Decoded:
        places = torch.arange(inputs.shape[1], device=inputs.device)
        return self._decode(inputs, places, places <= places[:, None], [], memory)[0]

    def step(self, inputs: Tensor, state: State, memory: Memory) -> tuple[Decoded, State]:
        place = torch.tensor([state[0].shape[2] if state else 0], device=inputs.device)
        return self._decode(inputs.flatten(0, 1)[:, None], place, None, state, memory)

    def over_tree(self, inputs: Tensor, tree: PrefixTree, memory: Memory) -> Decoded:
        visible = torch.eye(len(tree.tokens), dtype=torch.bool, device=inputs.device)
        depths = torch.zeros_like(tree.tokens)
        for depth, level in enumerate(tree.levels[1:], 1):
            visible[level] |= visible[tree.parents[level]]
            depths[level] = depth
        return self._decode(inputs, depths, visible, [], memory)[0]

    def _place(self, inputs: Tensor, places: Tensor) -> tuple[Tensor, Rotation]:
        absolute = _POSITION_GAIN * sinusoids(places, inputs.shape[-1])
        return inputs + absolute.to(inputs.dtype), Rotation(places, self._head_width)

    def _decode(
        self, inputs: Tensor, places: Tensor, visible: Tensor | None, past: State, memory: Memory
    ) -> tuple[Decoded, State]:
        hidden, rotate = self._place(inputs, places)
        state: State = []
        for layer, read in zip(self._layers, memory.encoded, strict=False):
            hidden, own = layer.own(hidden, rotate, visible, past[len(state) : len(state) + 2])
            hidden = layer.feed_forward(layer.source(hidden, read, memory.present))
            state += own
        hidden = self.decoder_norm(hidden).view(len(memory.present), -1, hidden.shape[-1])
        scores = self.query(hidden) @ memory.encoded[-1].mT * self._head_width**-0.5
        return Decoded(hidden, attend(scores, memory.present)), state
