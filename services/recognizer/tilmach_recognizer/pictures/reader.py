"""Reads lines with a model's own network, which ONNX Runtime runs."""

from collections.abc import Sequence
from pathlib import Path

from tilmach_common.model.vocabulary import Vocabulary
from tilmach_common.neural.session import Session
from tilmach_common.rpc.batches import workers
from tilmach_common.v1.recognizer_pb2 import PAGE_SOURCE_READER
from tilmach_recognizer.pictures.ink import Marks
from tilmach_recognizer.pictures.line_reader import LineText, changes_case
from tilmach_recognizer.pictures.lines import Cell
from tilmach_recognizer.pictures.strips import Pixels, strip_of
from tilmach_recognizer.pictures.visual_order import as_typed, reordered
from tilmach_recognizer.search import Scores, Search
from tilmach_recognizer.settings import ALPHABET, GRAPH, NGRAMS, ReaderSettings

_SURE, _SURE_DIGIT = 0.95, 0.8  # a wrong digit does not look wrong, so each is judged


class Reader:
    """A trained network, with its search."""

    source, upright, legible, error_rate = PAGE_SOURCE_READER, 0.88, 0.7, 0.05

    def __init__(self, folder: Path) -> None:
        self._settings = ReaderSettings.load(folder)
        self._network = Session((folder / GRAPH).read_bytes())
        self.search = Search(
            Vocabulary.load(folder / ALPHABET), folder / NGRAMS, self._settings.search
        )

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
