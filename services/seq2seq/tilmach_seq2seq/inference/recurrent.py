"""The LSTM network as two graphs: one reads a source, and one extends prefixes of its target."""

import numpy as np

from tilmach_common.neural.graph import Graph, Weights
from tilmach_common.neural.session import Floats, Session
from tilmach_seq2seq.inference.runtime import Decoding, Indexes, Runtime, Step, output_layer
from tilmach_seq2seq.settings import Shape

_STATES = 4  # an output and a cell for each of the decoder's two layers
_ONNX_GATES = (0, 3, 1, 2)  # PyTorch's order is input, forget, cell, output


class RecurrentRuntime(Runtime):
    """Runs the weights of a network with a `RecurrentBody`."""

    def __init__(self, shape: Shape, weights: Weights, *, quantised: bool = True) -> None:
        super().__init__(weights)
        self._encode = _encoder(Graph(weights, quantised=quantised), shape.width)
        self.decode = _decoder(Graph(weights, quantised=quantised), shape.width)

    def _start(self, embeddings: Floats) -> Decoding:
        return _RecurrentDecoding(self, self._encode(embeddings))


class _RecurrentDecoding(Decoding):
    def __init__(self, runtime: RecurrentRuntime, memory: list[Floats]) -> None:
        self._runtime, self._memory = runtime, memory
        self._states = [np.zeros_like(runtime.target_vectors[:1])] * _STATES

    def advance(self, parents: Indexes, tokens: Indexes) -> Step:
        states = (state[parents] for state in self._states)
        scores, attention, *self._states = self._runtime.decode(
            self._runtime.target_vectors[tokens], *states, *self._memory
        )
        return Step(scores, attention)


def _encoder(graph: Graph, width: int) -> Session:
    def of_both_ways(*parts: str) -> str:
        def in_order(name: str) -> Floats:
            gates = np.split(graph.weights[name], len(_ONNX_GATES))
            return np.concatenate([gates[index] for index in _ONNX_GATES])

        ways = [[in_order(f"body.{way}.{p}_l0") for p in parts] for way in ("onward", "backward")]
        return graph.constant(np.stack(list(map(np.concatenate, ways))))

    embeddings = graph.input("embeddings", "source", width)
    inputs = graph.node("Unsqueeze", embeddings, graph.constant(np.array([1])))
    weights = of_both_ways("weight_ih"), of_both_ways("weight_hh")
    bias = of_both_ways("bias_ih", "bias_hh")
    read = graph.node("LSTM", inputs, *weights, bias, direction="bidirectional", hidden_size=width)
    merged = graph.linear(graph.node("Flatten", read), "body.merge")
    states = graph.norm(merged, "body.encoder_norm")
    keys = graph.linear(states, "body.attention.key")
    return graph.compile([states, keys, graph.linear(embeddings, "lexical")])


def _decoder(graph: Graph, width: int) -> Session:
    node, energy = graph.node, graph.weights["body.attention.energy"]
    inputs = graph.input("inputs", "tokens", width)
    before = [graph.input(f"state {number}", "tokens", width) for number in range(_STATES)]
    states, keys = (
        graph.input("states", "source", width),
        graph.input("keys", "source", len(energy)),
    )
    lexical = graph.input("lexical", "source", width)

    asking = _cell(graph, "body.asking", inputs, *before[:2])
    queries = graph.linear(asking[0], "body.attention.query")
    pairs = node("Add", node("Unsqueeze", queries, graph.constant(np.array([1]))), keys)
    attention = node("Softmax", node("MatMul", node("Tanh", pairs), graph.constant(energy)))
    both = node("Concat", asking[0], node("MatMul", attention, states), axis=1)
    reading = _cell(graph, "body.reading", both, *before[2:])
    hidden = graph.linear(node("Concat", both, reading[0], axis=1), "body.output")
    scores = output_layer(graph, hidden, attention, lexical)
    return graph.compile([scores, attention, *asking, *reading])


def _cell(graph: Graph, layer: str, inputs: str, output: str, cell: str) -> list[str]:
    """One step of an LSTM. Returns its new output and cell."""

    def product(values: str, kind: str) -> str:
        matrix, bias = (graph.weights[f"{layer}.{part}_{kind}_l0"] for part in ("weight", "bias"))
        return graph.product(values, matrix, bias)

    def gated(gate: str, values: str) -> str:
        return node("Mul", node("Sigmoid", gate), values)

    node = graph.node
    gates = node("Add", product(inputs, "ih"), product(output, "hh"))
    entry, forget, fresh, leave = graph.split(gates, 4)
    cell = node("Add", gated(forget, cell), gated(entry, node("Tanh", fresh)))
    return [gated(leave, node("Tanh", cell)), cell]
