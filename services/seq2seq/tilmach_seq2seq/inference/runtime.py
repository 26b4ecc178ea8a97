"""What both architectures share: the embeddings, the output layer, and scoring by prefix tree."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilmach_common.model.vocabulary import SENTENCE_END, SENTENCE_START
from tilmach_common.neural.graph import Graph, Weights
from tilmach_common.neural.prefixes import Prefixes
from tilmach_common.neural.session import Floats
from tilmach_seq2seq.subwords import Ids

Indexes = NDArray[np.int64]

_NORM_EPSILON = 1e-5  # PyTorch's


class Step(NamedTuple):
    """What the network says of some prefixes, with a row for each."""

    log_probabilities: Floats  # of every next token
    attention: Floats  # on each source token, and on the source's end


class Decoding(ABC):
    """The decoder at work on one source. At first it has one prefix, which is empty."""

    @abstractmethod
    def advance(self, parents: Indexes, tokens: Indexes) -> Step:
        """Replaces the prefixes with new ones: each parent, followed by its token."""

    def over_tree(self, tree: Prefixes) -> Floats:
        """The log probabilities after each of the tree's nodes."""
        steps, above = [], -1
        for level in tree.levels:
            steps.append(self.advance(tree.parents[level] - above, tree.tokens[level]))
            above = level.start
        return np.concatenate([step.log_probabilities for step in steps])


class Runtime(ABC):
    """A network for inference. It sees one source at a time, so no other can change a result."""

    def __init__(self, weights: Weights) -> None:
        self._source_vectors = _embeddings(weights, "source")
        self.target_vectors = _embeddings(weights, "target")

    def start(self, source: Ids) -> Decoding:
        """The source gets an end mark, on which attention can rest."""
        return self._start(self._source_vectors[[*source, SENTENCE_END]])

    def score(self, source: Ids, targets: Sequence[Ids]) -> list[float]:
        """ln p that the translation begins so. A prefix that several share is computed once."""
        tree = Prefixes.of([(SENTENCE_START, *ids) for ids in targets])
        scores = self.start(source).over_tree(tree)[tree.contexts, tree.targets]
        return np.diff(scores.cumsum(dtype=np.float64)[tree.lasts], prepend=0).tolist()

    @abstractmethod
    def _start(self, embeddings: Floats) -> Decoding: ...


def output_layer(graph: Graph, hidden: str, attention: str, lexical: str) -> str:
    """`lexical` is the source's embeddings after the layer of that name."""
    both = graph.node("Add", hidden, graph.node("MatMul", attention, lexical))
    weights = graph.weights["target.weight"], graph.weights["bias"]
    return graph.node("LogSoftmax", graph.product(graph.norm(both, "output_norm"), *weights))


def _embeddings(weights: Weights, side: str) -> Floats:
    vectors = weights[f"{side}.weight"]
    centred = vectors - vectors.mean(axis=1, keepdims=True)
    centred /= np.sqrt(vectors.var(axis=1, keepdims=True) + _NORM_EPSILON)
    return centred * weights[f"{side}.norm.weight"] + weights[f"{side}.norm.bias"]
