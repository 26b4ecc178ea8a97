"""Finds a page's lines, and cuts each out along its own curve."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from tilmach_recognizer.pictures.columns import Chosen, cell_numbers, columns_of, runs, upright
from tilmach_recognizer.pictures.ink import Marks, Numbers
from tilmach_recognizer.pictures.strips import HEIGHT_IN_SPREADS, Pixels

# In letter heights.
_SMALLEST_LETTER = 0.45  # lower marks are dots, dashes and specks, which make no line
_CLAIMED, _NEAREST_LINE = 0.75, 1.2  # from a line's middle: its own marks, and another line
_REACH = 1.6  # to a stop or dash beyond a line's last letter
_CELL_GAP = 4.5
_CURVE = 7.0  # over which a line's middle is smoothed
_SHORT_LINE = 12.0

_WIDEST_SPACE = 3.2  # spreads
_SLENDEREST = 12  # height over width; what is thinner is the edge of a page
_MOST_SLOPE = 0.03  # of a column, on a page that is level as a whole
_MOST_LETTERS, _MOST_INK = 40_000, 0.33  # more marks, or a larger share, are grain or a pattern
_LEAST_PIXELS = 5  # of a letter's height


class Box(NamedTuple):
    """A rectangle of the level page, in pixels."""

    left: int
    top: int
    right: int
    bottom: int


@dataclass(frozen=True)
class Cell:
    """A line, or a part of one that a wide gap sets apart."""

    box: Box
    marks: Chosen
    middle: Numbers  # the row of its ink's centre, for each of the box's columns
    spread: float

    def cut(self, marks: Marks, *, alone: bool = False) -> Pixels:
        """Straight, and with a margin. If it is `alone`, other lines' ink is left out."""
        height = max(1, round(HEIGHT_IN_SPREADS * self.spread))
        margin = height // 3
        across = np.arange(self.box.left - margin, self.box.right + margin, dtype=np.float32)
        rows = np.arange(height, dtype=np.float32)[:, None] - (height - 1) / 2
        down = np.pad(self.middle, margin, "edge").astype(np.float32) + rows
        shown = np.pad(self._without_wide_spaces(marks), margin, constant_values=True)
        across, down = across[shown], np.ascontiguousarray(down[:, shown])
        places = np.broadcast_to(across, down.shape), down
        strip = cv2.remap(marks.ink, *places, cv2.INTER_LINEAR)
        strip[:, : margin // 2] = strip[:, len(across) - margin // 2 :] = 0  # the next column's
        if alone:
            own = np.isin(cv2.remap(marks.labels, *places, cv2.INTER_NEAREST), self.marks)
            strip[cv2.dilate(own.view(np.uint8), np.ones((5, 5))) == 0] = 0
        return np.asarray(strip)

    def _without_wide_spaces(self, marks: Marks) -> NDArray[np.bool_]:
        """The box's columns to keep. The network takes a wide gap for the end of the line."""
        is_near = np.zeros(self.box.right - self.box.left, bool)
        reach = _WIDEST_SPACE * self.spread / 2
        for left, right in zip(marks.left[self.marks], marks.right[self.marks], strict=True):
            is_near[
                max(0, int(left - reach) - self.box.left) : int(right + reach) - self.box.left
            ] = True
        return is_near


Line = list[Cell]  # in reading order
Column = list[Line]


def find_lines(marks: Marks, *, is_right_to_left: bool) -> list[Column]:
    letter = marks.letter_height()
    if letter < _LEAST_PIXELS:
        return []
    is_letter = (marks.height >= _SMALLEST_LETTER * letter) & ~marks.is_oversized(letter)
    is_letter &= (marks.height < 2 * letter) | (marks.height < _SLENDEREST * marks.width)
    small = np.flatnonzero((marks.height < _SMALLEST_LETTER * letter) & (marks.area > 1))
    letters = np.flatnonzero(is_letter)
    is_grain = (
        len(marks.area) > _MOST_LETTERS / 40 and marks.area.sum() > _MOST_INK * marks.ink.size
    )
    if is_grain or not 0 < len(letters) <= _MOST_LETTERS:
        return []
    columns = list(
        columns_of(
            upright(marks, letters, letter),
            letters,
            letter,
            marks.cells,
            is_right_to_left=is_right_to_left,
        )
    )
    homes = np.argmin([_distances(marks, small, column) for column in columns], axis=0)
    found = [_lines_of(marks, each, small[homes == i], letter) for i, each in enumerate(columns)]
    way = -1 if is_right_to_left else 1
    return [[line[::way] for line in column] for column in found if column]


def _distances(marks: Marks, chosen: Chosen, column: Chosen) -> Numbers:
    """From the rectangle around a column."""
    x, y = marks.x[chosen], marks.y[chosen]
    across = x - x.clip(marks.left[column].min(), marks.right[column].max())
    return np.hypot(across, y - y.clip(marks.top[column].min(), marks.bottom[column].max()))


def _lines_of(marks: Marks, letters: Chosen, small: Chosen, letter: float) -> Column:
    level = marks.y - marks.x * _slope(marks, letters, letter)
    rows, sizes = _rows(marks, letters, level, letter)
    chosen = np.concatenate((letters, small))
    distances = np.abs(level[chosen, None] - rows) / sizes
    nearest, is_near = distances.argmin(axis=1), distances.min(axis=1) < _NEAREST_LINE
    column = []
    for index in np.argsort(rows):
        own = chosen[is_near & (nearest == index)]
        if line := _cells(marks, own, np.isin(own, letters), sizes[index]):
            column.append(line)
    return _with_usual_spread(column, letter) if column else []


def _slope(marks: Marks, letters: Chosen, letter: float) -> float:
    """The two pages of an open book, for one, lean different ways."""
    xs, ys = marks.x[letters], marks.y[letters]
    if len(letters) < 100:
        return 0.0

    def sharpness(slope: float) -> float:
        return float(np.square(_profile(ys - slope * xs, marks.width[letters], letter)[1]).sum())

    return float(max(np.linspace(-_MOST_SLOPE, _MOST_SLOPE, 21), key=sharpness))


def _profile(places: Numbers, weights: Numbers, letter: float) -> tuple[float, Numbers]:
    """The first row, and from there the smoothed weight in each."""
    first = places.min() - letter
    rows = (places - first).astype(np.intp)
    counts = np.bincount(rows, weights, minlength=rows.max() + int(letter))
    return first, np.asarray(cv2.GaussianBlur(counts[None], (0, 0), letter / 4, sigmaY=0.01)[0])


def _rows(marks: Marks, letters: Chosen, level: Numbers, letter: float) -> tuple[Numbers, Numbers]:
    """Each line's row and letter height. The fullest line takes its marks first, so that a
    line of one word shows when its long neighbours have gone."""
    rows: list[float] = []
    sizes: list[float] = []
    while len(letters):
        first, profile = _profile(level[letters], marks.area[letters], letter)
        row = first + float(profile.argmax())
        distances = np.abs(level[letters] - row)
        central = letters[distances <= max(letter / 2, distances.min())]
        size = max(marks.letter_height(central), 0.7 * letter)
        size = letter if size < 1.5 * letter and len(central) < 20 else size
        letters = letters[distances > max(_CLAIMED * size, distances.min())]
        if not rows or (np.abs(np.subtract(rows, row)) / sizes).min() >= _NEAREST_LINE:
            rows.append(row)
            sizes.append(size)
    return np.array(rows), np.array(sizes)


def _cells(marks: Marks, own: Chosen, is_letter: NDArray[np.bool_], size: float) -> Line:
    groups = runs(np.arange(len(own)), marks.left[own], marks.right[own], _REACH * size)
    words = [own[group] for group in groups if is_letter[group].any()]
    if not words:
        return []
    own = np.concatenate(words)
    cells = runs(own, marks.left[own], marks.right[own], _CELL_GAP * size)
    if len(marks.cells):  # rules part cells however near they are
        numbered = ((each, cell_numbers(marks, each, marks.cells)) for each in cells)
        cells = [each[own == n] for each, own in numbered for n in dict.fromkeys(own.tolist())]
        cells = [each for each in cells if marks.height[each].max() >= _SMALLEST_LETTER * size]
    return [_cell(marks, each, size) for each in cells]


def _cell(marks: Marks, own: Chosen, size: float) -> Cell:
    edges = marks.left[own].min(), marks.top[own].min()
    box = Box(*map(int, (*edges, marks.right[own].max(), marks.bottom[own].max())))
    is_own = np.zeros(len(marks.area), np.float32)
    is_own[own] = 1
    ink = is_own[marks.labels[box.top : box.bottom, box.left : box.right]]
    rows = np.arange(len(ink), dtype=np.float32)
    mass, first, second = moments = np.stack((rows**0, rows, rows**2)) @ ink
    smooth, window = moments[:2], (round(2 * _CURVE * size) | 1, 1)
    for _ in range(2):  # two boxes are nearly a Gaussian, and cost the same at any width
        smooth = np.asarray(cv2.blur(smooth, window, borderType=cv2.BORDER_CONSTANT))
    middle = (smooth[1] / np.maximum(smooth[0], 1e-6)).astype(np.float64)
    variance = (second - 2 * middle * first + middle**2 * mass).sum() / mass.sum()
    return Cell(box, own, box.top + middle, float(np.sqrt(max(variance, 1))))


def _with_usual_spread(column: Column, letter: float) -> Column:
    """A few letters say little about the size of their font."""
    cells = [cell for line in column for cell in line]
    widths = [cell.box.right - cell.box.left for cell in cells]
    usual = float(np.median(np.repeat([cell.spread for cell in cells], widths)))

    def adjusted(cell: Cell) -> Cell:
        is_short = cell.box.right - cell.box.left < _SHORT_LINE * letter
        is_like = 0.5 < cell.spread / usual < 1.35 if is_short else 0.9 < cell.spread / usual < 1.1
        return replace(cell, spread=usual) if is_like else cell

    return [list(map(adjusted, line)) for line in column]
