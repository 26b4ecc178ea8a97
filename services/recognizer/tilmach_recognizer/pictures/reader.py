"""Reads lines with a model's own network, which ONNX Runtime runs."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import safetensors.numpy
from onnx import TensorProto

from tilmach_common.model.vocabulary import Vocabulary
from tilmach_common.neural.graph import Graph, Session, Weights
from tilmach_common.rpc.batches import workers
from tilmach_common.v1.recognizer_pb2 import PAGE_SOURCE_READER
from tilmach_recognizer.pictures.ink import Marks
from tilmach_recognizer.pictures.line_reader import LineText, changes_case
from tilmach_recognizer.pictures.lines import Cell
from tilmach_recognizer.pictures.shape import CONVOLUTIONS, DILATIONS
from tilmach_recognizer.pictures.strips import HEIGHT, Pixels, strip_of
from tilmach_recognizer.pictures.visual_order import as_typed, reordered
from tilmach_recognizer.search import Scores, Search
from tilmach_recognizer.settings import ALPHABET, NGRAMS, WEIGHTS, ReaderSettings

_SURE, _SURE_DIGIT = 0.95, 0.8  # a wrong digit does not look wrong, so each is judged


class Reader:
    """A trained network, with its search."""

    source, upright, legible = PAGE_SOURCE_READER, 0.88, 0.7

    def __init__(
        self, weights: Weights, alphabet: Vocabulary, ngrams: Path, settings: ReaderSettings
    ) -> None:
        self._settings, self._network = settings, _compile(Graph(weights, quantised=True))
        self.search = Search(alphabet, ngrams, settings.search)

    @classmethod
    def load(cls, folder: Path) -> "Reader":
        weights = safetensors.numpy.load_file(folder / WEIGHTS)
        alphabet = Vocabulary.load(folder / ALPHABET)
        return cls(weights, alphabet, folder / NGRAMS, ReaderSettings.load(folder))

    def read(self, marks: Marks, cells: Sequence[Cell], timeout: float) -> list[LineText]:
        def read_one(cell: Cell) -> LineText:
            return self.text_of(self.scores(cell.cut(marks)))

        return list(workers().map(read_one, cells, timeout=timeout))

    def scores(self, line: Pixels) -> Scores:
        return self._network(strip_of(line, self._settings.stretch)[None, None])[0]

    def text_of(self, scores: Scores) -> LineText:
        reading = self.search(scores)
        digits = (
            p for c, p in zip(reading.text, reading.probabilities, strict=True) if c.isdigit()
        )
        is_doubtful = reading.confidence < _SURE or min(digits, default=1) < _SURE_DIGIT
        text = as_typed(reading.text, is_right_to_left=self._settings.is_right_to_left)
        return LineText(text, reading.confidence, is_doubtful)

    def keeps_hyphen(self, start: str, end: str) -> bool:
        score = self.search.log_probability
        kept, mended = (score(self._reordered(each)) for each in (f"{start}-{end}", start + end))
        return changes_case(start, end) or kept > mended

    def _reordered(self, text: str) -> str:
        return reordered(text, is_right_to_left=self._settings.is_right_to_left)


def _compile(graph: Graph) -> Session:
    node, constant = graph.node, graph.constant
    maps = graph.input("strip", 1, 1, HEIGHT, "width", kind=TensorProto.FLOAT)
    for index, (channels, kernel, stride) in enumerate(CONVOLUTIONS):
        weight = graph.weights[f"picture.{index}.weight"].reshape(channels, kernel, kernel, -1)
        stored = (
            constant(weight.transpose(0, 3, 1, 2)),
            constant(graph.weights[f"picture.{index}.bias"]),
        )
        maps = node("Relu", node("Conv", maps, *stored, strides=stride, pads=[kernel // 2] * 4))
    columns = node("Flatten", node("Transpose", maps, perm=(0, 3, 2, 1)), axis=2)
    frames = graph.linear(columns, "columns")
    for index, reach in enumerate(DILATIONS):
        normed = graph.norm(frames, f"line.{index}.norm")
        # A negative padding takes rows off, so each of these is the line shifted by `reach`.
        before, after = (
            node("Pad", normed, constant(np.array([way, 0, -way, 0]))) for way in (reach, -reach)
        )
        mixed = graph.linear(node("Concat", before, normed, after, axis=1), f"line.{index}.mix")
        frames = node("Add", frames, graph.linear(node("Relu", mixed), f"line.{index}.output"))
    return graph.compile([node("LogSoftmax", graph.linear(graph.norm(frames, "norm"), "labels"))])
