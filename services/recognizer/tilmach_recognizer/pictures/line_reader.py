"""What a model's own reader and Tesseract both do."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from tilmach_common.v1.recognizer_pb2 import PageSource
from tilmach_recognizer.pictures.ink import Marks
from tilmach_recognizer.pictures.lines import Cell

RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")  # or 10⁶ would become 106


class LineText(NamedTuple):
    """What a line says, in typed order."""

    text: str
    confidence: float  # from 0 to 1
    is_doubtful: bool  # whether a person should check it


class LineReader(Protocol):
    """Reads the lines that the layout has found."""

    source: PageSource.ValueType
    # Confidences: above this a page is the right way up, and below that a line is not text.
    upright: float
    legible: float
    error_rate: float  # that it stays under on clean print of which it is sure

    def read(self, marks: Marks, cells: Sequence[Cell], timeout: float) -> list[LineText]: ...

    def keeps_hyphen(self, start: str, end: str) -> bool:
        """Whether the hyphen at which a word is broken between two lines is its own."""
        ...


def changes_case(start: str, end: str) -> bool:
    """A hyphen at which the case changes is the word's own, as in Бат-Эрдэнэ and АНУ-ын."""
    return end.istitle() or (len(start) > 1 and start.isupper() and end.islower())
