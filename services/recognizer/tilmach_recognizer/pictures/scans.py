"""Reads a picture of a page, whichever way up it is."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np

import tilmach_native as native
from tilmach_common.v1.recognizer_pb2 import PrintedLine
from tilmach_recognizer.pictures.ink import Marks, marks_of
from tilmach_recognizer.pictures.line_reader import LineReader, LineText
from tilmach_recognizer.pictures.lines import Cell, Column, find_lines
from tilmach_recognizer.pictures.paragraphs import TextLine
from tilmach_recognizer.pictures.strips import Pixels

_EM_IN_SPREADS = 5.2
_TRIED_CELLS = 5  # the longest, in each other way up
_FAINTEST_CELL = 0.4  # confidence
_CLEARLY_BETTER = 0.03  # in confidence
_WORD_IN_SPREADS = 20  # what is shorter and illegible is a speck, and not worth a warning


class Scan(NamedTuple):
    """What was read of a picture."""

    ink: Pixels  # the level page, of which the lines' places are shares
    columns: list[list[TextLine]]
    confidence: float
    unread: int  # lines that are illegible, and left out

    @property
    def text(self) -> str:
        return " ".join(line.text for column in self.columns for line in column)


class _Layout(NamedTuple):
    marks: Marks
    columns: list[Column]

    @property
    def cells(self) -> list[Cell]:
        return [cell for column in self.columns for line in column for cell in line]


@dataclass(frozen=True)
class ScanReader:
    """Finds a page's lines, and has a line reader read them."""

    reader: LineReader
    is_right_to_left: bool

    def read(self, pixels: Pixels, deadline: native.Deadline, *, may_turn: bool = True) -> Scan:
        as_given = self._layout(pixels)
        scan = self._read(as_given, deadline)
        if scan.confidence >= self.reader.upright or not may_turn:
            return scan
        best, to_beat = None, self._trial(as_given, deadline) + _CLEARLY_BETTER
        for other in _other_ways(pixels):
            layout = self._layout(other)
            if (confidence := self._trial(layout, deadline)) > to_beat:
                best, to_beat = layout, confidence
                if confidence >= self.reader.upright:
                    break
        return self._read(best, deadline) if best and to_beat >= self.reader.legible else scan

    def _layout(self, pixels: Pixels) -> _Layout:
        marks = marks_of(pixels)
        return _Layout(marks, find_lines(marks, is_right_to_left=self.is_right_to_left))

    def _trial(self, layout: _Layout, deadline: native.Deadline) -> float:
        deadline.check()
        cells = sorted(layout.cells, key=_length)[-_TRIED_CELLS:]
        return _confidence(cells, self.reader.read(layout.marks, cells, deadline.remaining()))

    def _read(self, layout: _Layout, deadline: native.Deadline) -> Scan:
        deadline.check()
        texts = self.reader.read(layout.marks, layout.cells, deadline.remaining())
        confidence = _confidence(layout.cells, texts)
        if confidence < self.reader.legible:  # among so much that is not text, some looks like it
            texts = [text._replace(confidence=0) if text.is_doubtful else text for text in texts]
        remaining, columns, unread = iter(texts), [], 0
        for column in layout.columns:
            columns.append(list[TextLine]())
            for line in column:
                read = [(cell, next(remaining)) for cell in line]
                is_row = any(self._is_legible(text) for _, text in read)
                is_kept = [self._is_legible(t) or (is_row and _may_be_cell(t)) for _, t in read]
                lost = [pair for pair, is_own in zip(read, is_kept, strict=True) if not is_own]
                if kept := list(compress(read, is_kept)):
                    columns[-1].append(self._text_line(kept, layout.marks.ink))
                    columns[-1][-1].place.doubtful |= any(t.text.isalnum() for _, t in lost)
                unread += any(_length(cell) > _WORD_IN_SPREADS for cell, _ in lost)
        return Scan(layout.marks.ink, columns, confidence, unread)

    def _is_legible(self, read: LineText) -> bool:
        """A blot easily looks like a letter or two, so little text needs more confidence."""
        letters = sum(map(str.isalnum, read.text))
        least = (
            self.reader.legible if letters > 3 else (self.reader.legible + self.reader.upright) / 2
        )
        is_blot = letters == 1 and read.is_doubtful and not any(map(str.isdigit, read.text))
        return letters > 0 and read.confidence >= least and not is_blot

    def _text_line(self, read: Sequence[tuple[Cell, LineText]], ink: Pixels) -> TextLine:
        boxes = np.array([cell.box for cell, _ in read])
        (left, top), (right, bottom) = boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)
        height, width = ink.shape
        place = PrintedLine(
            left=left / width,
            top=top / height,
            right=right / width,
            bottom=bottom / height,
            doubtful=any(text.is_doubtful for _, text in read),
        )
        start, end = (-right, -left) if self.is_right_to_left else (left, right)
        longest = max((cell for cell, _ in read), key=_length)
        text = "\t".join(each.text for _, each in read)
        middle, em = float(longest.middle.mean()), _EM_IN_SPREADS * longest.spread
        return TextLine(text, place, float(start), float(end), middle, em)


def _may_be_cell(read: LineText) -> bool:
    """A lone 3 looks as much like З, so its confidence is low though it is print."""
    is_word = any(map(str.isdigit, read.text)) or sum(map(str.isalpha, read.text)) > 1
    return is_word and read.confidence >= _FAINTEST_CELL


def _other_ways(pixels: Pixels) -> Iterator[Pixels]:
    if np.median(pixels[::8, ::8]) < 128:  # light text on a dark ground
        yield ~pixels
    for quarters in (1, 3, 2):
        yield np.ascontiguousarray(np.rot90(pixels, quarters))


def _length(cell: Cell) -> float:
    return (cell.box.right - cell.box.left) / cell.spread


def _confidence(cells: Sequence[Cell], texts: Sequence[LineText]) -> float:
    if not cells:
        return 0.0
    return float(np.average([text.confidence for text in texts], weights=list(map(_length, cells))))
