"""Joins printed lines into paragraphs, since a line alone cannot be translated."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import numpy as np
import regex

from tilmach_common.v1.recognizer_pb2 import Page, Paragraph, PrintedLine

_BROKEN_WORD = regex.compile(r"(\p{L}[\p{L}\p{M}]{0,40})([-\u2010\u00ad]|(?<=\p{Arabic}) -)$")
_HYPHENS = {"\u00ad": "", " -": " - "}  # as they are written inside a line
_FIRST_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*")
_ENDS_SENTENCE = regex.compile(r"[\p{Sentence_Terminal}…:：][\p{Pe}\p{Pf}\p{Pi}\"']*$")
_MARKER = regex.compile(r"[•▪●◦*]|(?:\d{1,2}[.)]|[-–—]) ")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\u3000-\u303f\uff00-\uffef]")
_FEWEST_LINES = 3  # of a column of prose
_WIDER_GAP, _OTHER_SIZE = 1.3, 1.3  # times the usual
# In ems.
_INDENT, _DEEPEST_INDENT = 0.8, 5.0
_LONE_GAP, _SLACK, _NARROWEST_PROSE = 2.6, 1.5, 11.0


class TextLine(NamedTuple):
    """A line that has been read. Its measures are in any one unit."""

    text: str
    place: PrintedLine
    start: float  # these two grow in the direction of reading
    end: float
    middle: float  # from the top
    em: float  # about its font's size


class _Measures(NamedTuple):
    """What is usual in a column."""

    start: float
    end: float
    pitch: float

    @classmethod
    def of(cls, lines: Sequence[TextLine]) -> "_Measures":
        pitches = [below.middle - above.middle for above, below in pairwise(lines)]
        pitch = _LONE_GAP / _WIDER_GAP * median(line.em for line in lines)
        return cls(
            np.percentile([line.start for line in lines], 10, method="lower").item(),
            np.percentile([line.end for line in lines], 90, method="higher").item(),
            np.percentile(pitches, 35).item() if len(pitches) > 2 else pitch,
        )

    def is_full(self, line: TextLine, following: TextLine) -> bool:
        """Whether the next line's first word would not have fitted into this one."""
        word = 1 if _UNSPACED.match(following.text) else len(following.text.split()[0]) + 1
        needed = (following.end - following.start) * word / len(following.text)
        is_prose = line.end - line.start >= _NARROWEST_PROSE * line.em
        return is_prose and self.end - line.end < needed + _SLACK * line.em


class _Unfinished(NamedTuple):
    """A paragraph that stops in mid-sentence at the foot of a column."""

    paragraph: Paragraph
    last: TextLine
    measures: _Measures


class ParagraphBuilder:
    """Takes a document's columns in order. A paragraph may run on into the next column or page."""

    def __init__(self, keeps_hyphen: Callable[[str, str], bool]) -> None:
        self._keeps_hyphen = keeps_hyphen
        self._unfinished: _Unfinished | None = None

    def add_page(self, page: Page, columns: Sequence[Sequence[TextLine]]) -> None:
        """May also add to the last paragraph of the page before."""
        before = self._unfinished
        for column in filter(None, columns):
            self._add_column(page, column)
        if self._unfinished is before:
            self._unfinished = None

    def _add_column(self, page: Page, lines: Sequence[TextLine]) -> None:
        measures = _Measures.of(lines)
        lines = _without_stretched_spaces(lines, measures)
        groups = [[lines[0]]]
        for above, below in pairwise(lines):
            if _goes_on(above, below, measures):
                groups[-1].append(below)
            else:
                groups.append([below])
        for group in groups:
            # A page number or a running head does not end the paragraph that it interrupts.
            is_aside = len(group) == 1 and _is_aside(group[0], first=group is groups[0])
            if not is_aside and (left := self._unfinished) and _resumes(left, group[0], measures):
                paragraph = left.paragraph
            else:
                paragraph = page.paragraphs.add()
            self._extend(paragraph, group)
            if not is_aside:
                is_open = (
                    len(lines) >= _FEWEST_LINES
                    and group[-1] in lines[-2:]
                    and not _ENDS_SENTENCE.search(paragraph.text)
                )
                self._unfinished = _Unfinished(paragraph, group[-1], measures) if is_open else None

    def _extend(self, paragraph: Paragraph, lines: Sequence[TextLine]) -> None:
        text = paragraph.text
        for line in lines:
            broken, rest = _BROKEN_WORD.search(text[-50:]), _FIRST_WORD.match(line.text)
            if broken and rest:
                hyphen = _HYPHENS.get(broken[2], "-")
                is_kept = hyphen and self._keeps_hyphen(broken[1], rest[0])
                text = text.removesuffix(broken[2]) + (hyphen if is_kept else "")
            elif text and not (_UNSPACED.match(text[-1]) and _UNSPACED.match(line.text)):
                text += "" if regex.search(r"\w-$", text[-2:]) else " "  # as in 2024-يىلى
            paragraph.lines.append(line.place)
            paragraph.lines[-1].start = len(text)
            text += line.text
        paragraph.text = text


def _without_stretched_spaces(lines: Sequence[TextLine], measures: _Measures) -> Sequence[TextLine]:
    """A justified line of a few long words has gaps as wide as a table's."""
    is_flush = [abs(line.end - measures.end) < line.em / 2 for line in lines]
    prose = [flush for line, flush in zip(lines, is_flush, strict=True) if "\t" not in line.text]
    if sum(prose) < max(_FEWEST_LINES, len(prose) / 2):
        return lines
    return [
        line._replace(text=line.text.replace("\t", " "))
        if flush and line.start < measures.start + _DEEPEST_INDENT * line.em and _is_words(line)
        else line
        for line, flush in zip(lines, is_flush, strict=True)
    ]


def _is_words(line: TextLine) -> bool:
    return all(any(map(str.isalpha, cell)) for cell in line.text.split("\t"))


def _goes_on(above: TextLine, below: TextLine, measures: _Measures) -> bool:
    if "\t" in above.text + below.text or below.middle - above.middle > _WIDER_GAP * measures.pitch:
        return False
    if below.start > max(measures.start, above.start) + _DEEPEST_INDENT * below.em:
        return False
    if _BROKEN_WORD.search(above.text[-50:]) and _FIRST_WORD.match(below.text):
        return True
    if regex.search(r"\d-$", above.text[-2:]):
        return True
    if not _is_same_size(above, below):
        return False
    if _ENDS_SENTENCE.search(above.text) or above.text.endswith((";", "؛")):
        is_indented = below.start > max(measures.start, above.start) + _INDENT * below.em
        if is_indented or _MARKER.match(below.text):
            return False
    return measures.is_full(above, below) and not below.text.startswith(("•", "▪", "●", "◦"))


def _resumes(left: _Unfinished, line: TextLine, measures: _Measures) -> bool:
    is_plain = "\t" not in left.last.text + line.text and not _MARKER.match(line.text)
    is_flush = line.start < measures.start + _INDENT * line.em
    is_full = left.measures.is_full(left.last, line)
    return is_plain and is_flush and is_full and _is_same_size(left.last, line)


def _is_aside(line: TextLine, *, first: bool) -> bool:
    is_at_head = first and line.place.bottom < 0.12 and not _ENDS_SENTENCE.search(line.text)
    return is_at_head or not any(map(str.isalpha, line.text))


def _is_same_size(one: TextLine, other: TextLine) -> bool:
    return max(one.em, other.em) < _OTHER_SIZE * min(one.em, other.em)
