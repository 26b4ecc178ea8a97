"""The Transformer as two graphs: one reads a source, and one extends prefixes of its target."""

from functools import lru_cache

import numpy as np

from tilmach_common.neural.graph import Graph, Weights
from tilmach_common.neural.prefixes import Prefixes
from tilmach_common.neural.session import Floats, Session
from tilmach_seq2seq.inference.runtime import Decoding, Indexes, Runtime, Step, output_layer
from tilmach_seq2seq.positions import angles, sinusoids
from tilmach_seq2seq.settings import Shape

_HIDDEN = np.float32(-1e30)  # added to the score of what attention may not see


class TransformerRuntime(Runtime):
    """Runs the weights of a network with a `TransformerBody`."""

    def __init__(self, shape: Shape, weights: Weights, *, quantised: bool = True) -> None:
        super().__init__(weights)
        self.shape = shape
        self._encode = _Layers(Graph(weights, quantised=quantised), shape).encoder()
        self.decode = _Layers(Graph(weights, quantised=quantised), shape).decoder()

    def _start(self, embeddings: Floats) -> Decoding:
        count = len(embeddings)
        absolute, cosines, sines = (table[:, :count] for table in _places(self.shape, count))
        inputs = embeddings + absolute
        return _TransformerDecoding(self, self._encode(cosines, sines, inputs, embeddings[None]))


class _TransformerDecoding(Decoding):
    """The prefixes form a tree. Its nodes' keys and values are kept once, and not for each prefix,
    and a mask shows each prefix its own."""

    def __init__(self, runtime: TransformerRuntime, memory: list[Floats]) -> None:
        self._runtime, self._memory, shape = runtime, memory, runtime.shape
        self._past = [np.zeros((1, 0, shape.width), np.float32)] * (2 * shape.decoder_layers)
        self._masks = np.zeros((1, 0), np.float32)  # [prefixes, nodes]
        self._depth = 0

    def advance(self, parents: Indexes, tokens: Indexes) -> Step:
        masks, depth = self._masks.take(parents, axis=0), self._depth
        kept = (masks.max(axis=0) == 0).nonzero()[0]
        self._masks = np.concatenate((masks.take(kept, axis=1), _own_masks(len(tokens))), axis=1)
        self._depth += 1
        places = _same_places(self._runtime.shape, depth, len(tokens))
        return self._run(tokens, places, self._masks, kept)

    def over_tree(self, tree: Prefixes) -> Floats:
        masks, depths = _own_masks.__wrapped__(len(tree.tokens)), np.zeros_like(tree.tokens)
        for depth, level in enumerate(tree.levels[1:], 1):
            masks[level, : level.start] = masks[tree.parents[level], : level.start]
            depths[level] = depth
        tables = _places(self._runtime.shape, len(tree.levels))
        places = [table.take(depths, axis=1) for table in tables]
        return self._run(tree.tokens, places, masks, depths[:0]).log_probabilities

    def _run(self, tokens: Indexes, places: list[Floats], masks: Floats, kept: Indexes) -> Step:
        absolute, cosines, sines = places
        inputs = self._runtime.target_vectors.take(tokens, axis=0) + absolute
        scores, attention, *self._past = self._runtime.decode(
            cosines, sines, inputs, masks, kept, *self._past, *self._memory
        )
        return Step(scores[0], attention[0])


@lru_cache(maxsize=32)
def _own_masks(count: int) -> Floats:
    masks = np.full((count, count), _HIDDEN)
    np.fill_diagonal(masks, 0)
    return masks


def _places(shape: Shape, least: int) -> list[Floats]:
    """[1, places, …]: what is added to an embedding, and the rotation's cosines and sines."""
    return _place_tables(shape, max(256, 1 << least.bit_length()))


@lru_cache(maxsize=4)
def _place_tables(shape: Shape, count: int) -> list[Floats]:
    rotation = angles(count, shape.width // shape.heads)[None]
    return [sinusoids(count, shape.width)[None], np.cos(rotation), np.sin(rotation)]


@lru_cache(maxsize=1024)
def _same_places(shape: Shape, place: int, count: int) -> list[Floats]:
    return [table[:, [place] * count] for table in _places(shape, place + 1)]


class _Layers:
    """Adds the layers of transformer.py to a graph. Every tensor is [1, tokens, width]."""

    def __init__(self, graph: Graph, shape: Shape) -> None:
        self._graph, self._shape = graph, shape
        self._head_width = shape.width // shape.heads
        self._rotation = [
            graph.input(name, 1, "tokens", self._head_width // 2) for name in ("cosines", "sines")
        ]
        self._hidden = graph.input("inputs", 1, "tokens", shape.width)

    def encoder(self) -> Session:
        graph, shape = self._graph, self._shape
        embeddings = graph.input("embeddings", 1, "tokens", shape.width)
        for number in range(shape.encoder_layers):
            layer = f"body.encoder.{number}"
            self._attend(f"{layer}.own", *self._queries_keys_values(f"{layer}.own"))
            self._feed_forward(layer)
        states, memory = graph.norm(self._hidden, "body.encoder_norm"), []
        for number in range(shape.decoder_layers):
            layer = f"body.decoder.{number}.source.keys_and_values"
            memory += graph.split(graph.linear(states, layer), 2)
        scale = graph.constant(np.array(self._head_width**-0.5, np.float32))
        keys = graph.node("Mul", graph.linear(states, "body.key"), scale)
        shown = graph.node("Transpose", keys, perm=(0, 2, 1))
        return graph.compile([*memory, shown, graph.linear(embeddings, "lexical")])

    def decoder(self) -> Session:
        graph, shape = self._graph, self._shape
        masks, kept = graph.input("masks", "tokens", "nodes"), graph.indexes("kept")
        past, memory = (
            [
                [graph.input(f"{name} {part} {number}", 1, name, shape.width) for part in "kv"]
                for number in range(shape.decoder_layers)
            ]
            for name in ("past", "source")
        )
        present = []
        for number in range(shape.decoder_layers):
            layer = f"body.decoder.{number}"
            queries, *new = self._queries_keys_values(f"{layer}.own")
            for old, own in zip(past[number], new, strict=True):
                needed = graph.node("Gather", old, kept, axis=1)
                present.append(graph.node("Concat", needed, own, axis=1))
            self._attend(f"{layer}.own", queries, *present[-2:], masks)
            self._attend(f"{layer}.source", self._enter(f"{layer}.source"), *memory[number])
            self._feed_forward(layer)
        hidden = graph.norm(self._hidden, "body.decoder_norm")
        keys = graph.input("keys", 1, self._head_width, "source")
        lexical = graph.input("lexical", 1, "source", shape.width)
        attention = graph.node(
            "Softmax", graph.node("MatMul", graph.linear(hidden, "body.query"), keys)
        )
        return graph.compile([output_layer(graph, hidden, attention, lexical), attention, *present])

    def _enter(self, sublayer: str) -> str:
        graph = self._graph
        return graph.linear(graph.norm(self._hidden, f"{sublayer}.norm"), f"{sublayer}.first")

    def _leave(self, sublayer: str, result: str) -> None:
        graph = self._graph
        self._hidden = graph.node("Add", self._hidden, graph.linear(result, f"{sublayer}.last"))

    def _feed_forward(self, layer: str) -> None:
        sublayer = f"{layer}.feed_forward"
        self._leave(sublayer, self._graph.node("Relu", self._enter(sublayer)))

    def _queries_keys_values(self, sublayer: str) -> list[str]:
        graph, heads = self._graph, self._shape.heads
        *rotated, values = graph.split(self._enter(sublayer), 3)
        turn = self._rotation
        return [
            *(graph.node("RotaryEmbedding", r, *turn, num_heads=heads) for r in rotated),
            values,
        ]

    def _attend(self, sublayer: str, *inputs: str) -> None:
        heads = self._shape.heads
        mixed = self._graph.node("Attention", *inputs, q_num_heads=heads, kv_num_heads=heads)
        self._leave(sublayer, mixed)
