"""Puts a text layer's characters into lines, and judges whether they say what the page shows.

They are ordered by where they are drawn. The order in the file means little, least of all for
right-to-left text.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import regex

from tilmach_common.text.language import Language
from tilmach_common.text.scripts import main_scripts
from tilmach_common.v1.recognizer_pb2 import PrintedLine
from tilmach_recognizer.pictures.columns import Chosen, cell_numbers, columns_of, runs
from tilmach_recognizer.pictures.line_reader import RAISED
from tilmach_recognizer.pictures.paragraphs import TextLine
from tilmach_recognizer.pictures.pdf_files import TextLayer
from tilmach_recognizer.pictures.tables import Rectangles, enclosed_cells
from tilmach_recognizer.pictures.visual_order import as_typed, runs_right_to_left
from tilmach_recognizer.search import error_rate

_NOT_TEXT = regex.compile(r"[\p{Co}\p{Cn}\p{Cc}\ufffd]")
_BULLET = regex.compile(r"^\p{Co}(?=\s)")  # Word takes its bullets from a font of symbols
_MIRRORED = str.maketrans("()[]{}«»‹›", ")(][}{»«›‹")
_FACING_AWAY = regex.compile(r"(?<=\w)[(\[](?![^\s.,،])|(?<!\S)[)\]](?=\w)")  # at a Latin word
_MOST_NOT_TEXT = 0.003  # share of the characters
_TRIED_LINES, _LEAST_LETTERS = 3, 15  # of each font
# In ems, which is the height of a character's box.
_LETTER, _CELL_GAP, _SAME_LINE = 0.6, 2.5, 0.25
_RAISED = 0.12
# The gap that parts words: on a page with no spaces, and on any other, where a box may be of ink.
_SPACE, _PLAIN_SPACE = 0.15, 0.2


class LayerLine(NamedTuple):
    """A line of a text layer."""

    line: TextLine
    font: str  # of most of it


def layer_lines(layer: TextLayer, language: Language) -> list[list[LayerLine]]:
    """By column. Empty if the page has no text, or its text does not run across it."""
    boxes, characters = layer.boxes, layer.characters
    is_space = np.array([each.isspace() for each in characters], bool)
    drawn = np.flatnonzero(~is_space & (boxes.height > 0))
    if not len(drawn):
        return []
    steps = np.abs(np.diff([boxes.left[drawn], boxes.top[drawn]]))
    if np.count_nonzero(steps[1] > steps[0]) > len(drawn) / 2:
        return []
    is_right_to_left = runs_right_to_left(Counter(characters))
    letter = _LETTER * float(np.median(boxes.height[drawn]))
    middles, reach = boxes.middle, _SAME_LINE * boxes.height
    spaces = np.flatnonzero(is_space)
    columns, cells = [], enclosed_cells(layer.rules, letter)
    for column in columns_of(boxes, drawn, letter, cells, is_right_to_left=is_right_to_left):
        rows = runs(column, (middles - reach)[column], (middles + reach)[column], 0)
        columns.append(
            [_line(layer, row, spaces, cells, language, is_right_to_left) for row in rows]
        )
    return [[each for each in column if each.line.text] for column in columns]


def _line(
    layer: TextLayer,
    row: Chosen,
    spaces: Chosen,
    cells: Rectangles,
    language: Language,
    is_right_to_left: bool,
) -> LayerLine:
    boxes, (width, height) = layer.boxes, layer.size
    em = float(np.median(boxes.height[row]))
    left, right = boxes.left[row].min(), boxes.right[row].max()
    top, bottom = boxes.top[row].min(), boxes.bottom[row].max()
    across, down = boxes.centre, boxes.middle
    gaps = np.sort(across[spaces[(down[spaces] > top) & (down[spaces] < bottom)]])
    # The letters of a ligature share a box, and PDFium lists them from left to right.
    row = row[np.lexsort((row, across[row].round(2)))]
    has_space = np.diff(np.searchsorted(gaps, across[row])) > 0
    # Kerning can move a letter past the space beside it, which the file still lists between them.
    has_space |= (np.abs(np.diff(row)) == 2) & np.isin((row[1:] + row[:-1]) // 2, spaces)
    apart = (boxes.left[row][1:] - np.maximum.accumulate(boxes.right[row])[:-1]) / em
    apart[np.diff(cell_numbers(boxes, row, cells)) != 0] = np.inf
    widest = _SPACE if len(spaces) < len(across) / 20 else _PLAIN_SPACE
    is_raised = (boxes.height < 0.9 * em) & (down < np.median(down[row]) - _RAISED * em)

    def written(index: int) -> str:
        return (
            layer.characters[index].translate(RAISED)
            if is_raised[index]
            else layer.characters[index]
        )

    seen = [written(row[0])]
    for (before, index), gap, is_spaced in zip(pairwise(row), apart, has_space, strict=True):
        character = layer.characters[index]
        separator = "\t" if gap > _CELL_GAP else " " if is_spaced or gap > widest else ""
        # Some programs make text bold by drawing it twice.
        if character != layer.characters[before] or -gap * em < 0.7 * boxes.width[index]:
            seen.append(separator + written(index))
    parts = [as_typed(c, is_right_to_left=is_right_to_left) for c in "".join(seen).split("\t")]
    text = "\t".join(parts[::-1] if is_right_to_left else parts)
    text = language.in_plain_letters(_BULLET.sub("•", text))
    place = PrintedLine(
        left=left / width, top=top / height, right=right / width, bottom=bottom / height
    )
    start, end = (-right, -left) if is_right_to_left else (left, right)
    line = TextLine(text.strip(), place, float(start), float(end), float(np.median(down[row])), em)
    return LayerLine(line, Counter(layer.fonts[index] for index in row).most_common(1)[0][0])


def with_brackets_as_typed(columns: list[list[TextLine]]) -> list[list[TextLine]]:
    """In right-to-left text, some programs record a bracket's shape and others its meaning."""
    text = " ".join(line.text for column in columns for line in column)
    if not runs_right_to_left(Counter(text)):
        return columns
    forward, backward = (
        len(regex.findall(rf"(?<!\S)[{marks}]\w", text)) for marks in (r"(\[«", r")\]»")
    )

    def typed(text: str) -> str:
        text = text.translate(_MIRRORED) if backward > forward else text
        return _FACING_AWAY.sub(lambda mark: mark[0].translate(_MIRRORED), text)

    return [[line._replace(text=typed(line.text)) for line in column] for column in columns]


class LayerJudge:
    """Judges the pages of one file. A font that has been tried is not tried again."""

    def __init__(self, language: Language, tolerance: float) -> None:
        """`tolerance` is the share of letters in which a line may differ from its picture."""
        self._language, self._tolerance = language, tolerance
        self._is_sound: dict[str, bool] = {}  # by font

    def is_sound(
        self, lines: Sequence[LayerLine], read: Callable[[PrintedLine], str | None] | None
    ) -> bool:
        """`read` gives what a line's picture says, if that can be read with confidence."""
        text = " ".join(each.line.text.replace("\t", " ") for each in lines)
        if not text or len(_NOT_TEXT.findall(text)) > _MOST_NOT_TEXT * len(text):
            return False
        if not read:  # an old font that has its letters in Latin ones' places is all that shows
            scripts = self._language.scripts[:1]
            return set(scripts) <= set(main_scripts(text)) or not any(map(str.isalpha, text))
        for font in {each.font for each in lines} - self._is_sound.keys():
            own = (each.line for each in lines if each.font == font and "\t" not in each.line.text)
            longest = sorted(own, key=lambda line: len(line.text))[-_TRIED_LINES:]
            pairs = [
                (_letters(seen), _letters(line.text))
                for line in longest
                if (seen := read(line.place))
            ]
            if sum(len(seen) for seen, _ in pairs) >= _LEAST_LETTERS:
                pictured, listed = zip(*pairs, strict=True)
                self._is_sound[font] = error_rate(listed, pictured) <= self._tolerance
        return all(self._is_sound.get(each.font, True) for each in lines)


def _letters(text: str) -> str:
    return " ".join(regex.sub(r"[^\p{L}\s]|\u0640", "", text).lower().split())
