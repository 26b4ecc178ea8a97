"""What a model's own reader and Tesseract both do."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from tilmach_common.v1.recognizer_pb2 import PageSource
from tilmach_recognizer.pictures.ink import Marks
from tilmach_recognizer.pictures.lines import Cell


class LineText(NamedTuple):
    """What a line says, in typed order."""

    text: str
    confidence: float  # from 0 to 1


class LineReader(Protocol):
    """Reads the lines that the layout has found."""

    source: PageSource.ValueType
    # The confidence above which a line is nearly always right, and below which it is not text.
    sure: float
    legible: float

    def read(self, marks: Marks, cells: Sequence[Cell], timeout: float) -> list[LineText]: ...

    def keeps_hyphen(self, start: str, end: str) -> bool:
        """Whether the hyphen at which a word is broken between two lines is its own."""
        ...


def begins_name(start: str, end: str) -> bool:
    """With no n-grams to ask, only the hyphen of a name such as Бат-Эрдэнэ is kept."""
    return end[0].isupper() and not start.isupper()
