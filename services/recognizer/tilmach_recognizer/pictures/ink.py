"""Turns a grey page into level ink on even paper, and finds the separate marks in it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from tilmach_recognizer.pictures.strips import Pixels
from tilmach_recognizer.pictures.tables import NO_CELLS, Rectangles, enclosed_cells

Numbers = NDArray[np.float64]

_FAINTEST = 28  # ink that is paler, out of 255, is the paper's grain or the other side's print
_GREY_PRINT = 52
_DARKEST_PAPER = 64
_LARGEST_LETTER = 30  # pixels; a page with taller letters is scaled down
_SMALLEST_LETTER = 11  # and one with smaller letters up, since they would run together
_MOST_PIXELS, _LONGEST_SIDE = 16_000_000, 20_000  # after scaling up
_MOST_SKEW = 12.0  # degrees
_PLAIN_SHARE = 0.7  # of a box, that has one shade. A photograph has less.
_SKEW_POINTS = 20_000
# In letter heights.
_TALLEST_MARK, _WIDEST_MARK = 7.0, 16.0
_LOWEST_BOX = 2.0
_SHORTEST_RULE, _THICKEST_RULE = 4.0, 0.45


@dataclass(frozen=True)
class Boxes:
    """Rectangles on a page. Each array has an entry for each."""

    left: Numbers
    top: Numbers
    width: Numbers
    height: Numbers

    @cached_property
    def right(self) -> Numbers:
        return self.left + self.width

    @cached_property
    def bottom(self) -> Numbers:
        return self.top + self.height

    @cached_property
    def centre(self) -> Numbers:
        """Halfway across."""
        return self.left + self.width / 2

    @cached_property
    def middle(self) -> Numbers:
        """Halfway down."""
        return self.top + self.height / 2


@dataclass(frozen=True)
class Marks(Boxes):
    """A page's connected components, of which the first is the paper."""

    area: Numbers
    x: Numbers  # of the centroid
    y: Numbers
    labels: NDArray[np.int32]  # each pixel's mark
    ink: Pixels
    cells: Rectangles  # of the page's tables

    @classmethod
    def of(cls, ink: Pixels, cells: Rectangles = NO_CELLS) -> Self:
        level = max(_FAINTEST, cv2.threshold(ink[::2, ::2], 0, 1, cv2.THRESH_OTSU)[0])
        dark = cv2.threshold(ink, level, 1, cv2.THRESH_BINARY)[1]
        if level > _GREY_PRINT:  # which is paler than the black print's edges, but away from them
            grey = cv2.threshold(ink, _GREY_PRINT, 1, cv2.THRESH_BINARY)[1]
            dark = cv2.bitwise_or(dark, cv2.subtract(grey, cv2.dilate(dark, np.ones((9, 9)))))
        _, labels, boxes, centres = cv2.connectedComponentsWithStats(dark)
        boxes[0], centres[0] = 0, 0
        left, top, width, height, area = boxes.T.astype(np.float64)
        x, y = centres.T
        return cls(left, top, width, height, area, x, y, np.asarray(labels), ink, cells)

    def letter_height(self, chosen: NDArray[np.intp] | slice = slice(None)) -> float:
        """The median height by ink, in which neither dots nor a few pictures count for much."""
        heights, areas = self.height[chosen], self.area[chosen]
        weights = np.minimum(areas, np.percentile(areas, 97))
        order = np.argsort(heights)
        shares = weights[order].cumsum()
        return float(heights[order][np.searchsorted(shares, shares[-1] / 2)])

    def is_oversized(self, letter: float) -> NDArray[np.bool_]:
        return self.height > _TALLEST_MARK * letter


def marks_of(page: Pixels) -> Marks:
    """The marks are of a copy of the page that is level, and has letters of a usual size."""
    marks = Marks.of(_ink_of(page))
    if not (letter := marks.letter_height()):
        return marks
    scale = min(1, _LARGEST_LETTER / letter)
    if letter < _SMALLEST_LETTER:
        scale = max(1, min(2, (_MOST_PIXELS / page.size) ** 0.5, _LONGEST_SIDE / max(page.shape)))
    angle = _skew(marks, letter)
    if scale != 1 or angle:
        marks = Marks.of(_turned(marks.ink, angle, scale))
    return _without_rules(marks)


def _ink_of(page: Pixels) -> Pixels:
    """Divides by the brightest grey nearby, which takes out shadows and yellowed paper."""
    step = max(1, max(page.shape) // 300)
    small = cv2.resize(page, (-(-page.shape[1] // step), -(-len(page) // step)))
    brightest = cv2.morphologyEx(cv2.medianBlur(small, 3), cv2.MORPH_CLOSE, np.ones((25, 25)))
    paper = cv2.resize(np.maximum(cv2.blur(brightest, (5, 5)), _DARKEST_PAPER), page.shape[::-1])
    return np.asarray(cv2.bitwise_not(cv2.divide(page, paper, scale=255)))


def _skew(marks: Marks, letter: float) -> float:
    """The angle, in degrees, at which the rows of ink are sharpest (Postl, 1986)."""
    step = max(1, round((marks.area.sum() / _SKEW_POINTS) ** 0.5))
    sampled = marks.labels[:, :: step * step]  # every row, or level would look sharpest
    is_text = ~marks.is_oversized(letter) & (marks.area > 0)
    ys, xs = np.nonzero(is_text[sampled])
    xs = xs * step * step
    if not len(xs) or np.ptp(xs) < 8 * letter:  # a word or two has no direction
        return 0.0
    heights = ys + np.random.default_rng(0).random(len(ys))

    def sharpness(angle: float) -> float:
        rows = (heights - xs * np.tan(np.radians(angle))) * (6 / letter)
        return float(np.square(np.bincount((rows - rows.min()).astype(np.intp))).sum())

    rough = max(np.arange(-_MOST_SKEW, _MOST_SKEW + 0.1, 0.5), key=sharpness)
    angle = float(max(rough + np.arange(-0.4, 0.41, 0.08), key=sharpness))
    # Turning blurs a little, and the lines' own curves take up a small slope.
    return angle if abs(np.tan(np.radians(angle))) * np.ptp(xs) > 0.2 * letter else 0.0


def _turned(ink: Pixels, angle: float, scale: float) -> Pixels:
    if scale < 0.7:  # or turning would skip pixels
        size = np.maximum(1, np.array(ink.shape[::-1]) * scale).astype(int).tolist()
        ink, scale = np.asarray(cv2.resize(ink, size, interpolation=cv2.INTER_AREA)), 1
    turn = cv2.getRotationMatrix2D((0, 0), angle, scale)
    corners = np.array([(x, y) for x in (0, ink.shape[1]) for y in (0, len(ink))]) @ turn[:, :2].T
    turn[:, 2] = -corners.min(axis=0)
    method = cv2.INTER_CUBIC if scale > 1 else cv2.INTER_LINEAR
    size = np.ceil(np.ptp(corners, axis=0)).astype(int).tolist()
    return np.asarray(cv2.warpAffine(ink, turn, size, flags=method))


def _without_rules(marks: Marks) -> Marks:
    """Erases underlines, frames and a table's grid, and keeps the letters that touch them."""
    letter = max(1, marks.letter_height())
    is_upright = (marks.height > _SHORTEST_RULE * letter) & (marks.height > 15 * marks.width)
    is_large = marks.is_oversized(letter) | (marks.width > _WIDEST_MARK * letter) | is_upright
    if not is_large.any():
        return marks
    large = is_large.astype(np.uint8)[marks.labels]
    length, thickness = round(_SHORTEST_RULE * letter) | 1, round(_THICKEST_RULE * letter) | 1

    def opened(rows: int, columns: int) -> Pixels:
        return np.asarray(cv2.morphologyEx(large, cv2.MORPH_OPEN, np.ones((rows, columns))))

    rules = (opened(1, length) | opened(length, 1)) > opened(thickness, thickness)
    erased = cv2.dilate(rules.view(np.uint8), np.ones((5, 5)))
    ink = _with_boxes_inverted(np.where(erased, np.uint8(0), marks.ink), marks, large, letter)
    return Marks.of(ink, enclosed_cells(np.asarray(erased), letter))


def _with_boxes_inverted(ink: Pixels, marks: Marks, large: Pixels, letter: float) -> Pixels:
    """A table's head or a banner may have light letters in a dark box."""
    side = round(_LOWEST_BOX * letter) | 1
    if not cv2.erode(large[::2, ::2], np.ones((side // 8 + 1, side))).any():
        return ink
    filled = cv2.morphologyEx(large, cv2.MORPH_CLOSE, np.ones((side // 2 | 1, side // 2 | 1)))
    solid = cv2.morphologyEx(filled, cv2.MORPH_OPEN, np.ones((side, 3 * side)))
    for left, top, width, height, _ in cv2.connectedComponentsWithStats(solid)[2][1:].tolist():
        box = slice(top, top + height), slice(left, left + width)
        ground = float(np.median(marks.ink[box]))
        if np.isclose(marks.ink[box], ground, atol=_FAINTEST).mean() > _PLAIN_SHARE:
            ink[max(0, top - 3) : top + height + 3, max(0, left - 3) : left + width + 3] = 0
            inner = slice(top + 3, top + height - 3), slice(left + 3, left + width - 3)
            ink[inner] = np.clip(ground - marks.ink[inner], 0, 255)
    return ink
