"""Cuts a page into its columns, in reading order, by the white space between them (XY-cut)."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from tilmach_recognizer.pictures.ink import Boxes, Numbers
from tilmach_recognizer.pictures.tables import Rectangles

Chosen = NDArray[np.intp]  # some of a page's boxes

# In letter heights. Spaces line up by chance in a few lines, so a narrow gutter must be long.
_NARROWEST_GUTTER, _LEAST_GUTTER_AREA, _SHORTEST_GUTTER = 0.7, 28.0, 4.0
_SECOND_LINE = 1.5
_NARROWEST_COLUMN = 10.0  # what is narrower is a list's markers or a table's cells

_LEAST_FILLED = 0.42
_LEANS, _LETTERS_BY_CHANCE = np.linspace(-0.06, 0.06, 25).tolist(), 3


def columns_of(
    boxes: Boxes, letters: Chosen, letter: float, cells: Rectangles, *, is_right_to_left: bool
) -> Iterator[Chosen]:
    """A heading that spans the columns below it is a column too, and so is a row of a table's
    `cells`, or each of its cells if one has several lines."""
    way = -1 if is_right_to_left else 1
    for row in runs(np.arange(len(cells)), cells[:, 1], cells[:, 3] - letter / 2, 0):
        own = cells[row][np.argsort(cells[row, 0] * way)]
        numbers = cell_numbers(boxes, letters, own)
        held = [letters[numbers == number] for number in np.unique(numbers[numbers >= 0])]
        if not held:
            continue
        is_below = boxes.middle[letters] >= own[:, 3].max()
        yield from _columns(boxes, letters[~is_below & (numbers < 0)], letter, way)
        is_tall = any(np.ptp(boxes.bottom[each]) > _SECOND_LINE * letter for each in held)
        yield from held if is_tall else [np.concatenate(held)]
        letters = letters[is_below]
    yield from _columns(boxes, letters, letter, way)


def upright(boxes: Boxes, letters: Chosen, letter: float) -> Boxes:
    """In a photograph, a gutter may lean though the lines are level. This shears it straight."""
    x, y = boxes.centre, boxes.top - np.median(boxes.top[letters])

    def in_gutter(lean: float) -> int:
        """The fewest letters in any upright strip near the middle."""
        places = (x - lean * y)[letters]
        counts = np.bincount(((places - places.min()) * 2 / letter).astype(np.intp))
        strips = np.convolve(counts, np.ones(3, np.intp))
        return int(strips[len(strips) // 4 : 3 * len(strips) // 4 + 1].min())

    lean = min(sorted(_LEANS, key=abs), key=in_gutter)
    if in_gutter(0) <= 2 * in_gutter(lean) + _LETTERS_BY_CHANCE:
        return boxes
    return Boxes(boxes.left - lean * y, boxes.top, boxes.width, boxes.height)


def cell_numbers(boxes: Boxes, chosen: Chosen, cells: Rectangles) -> Chosen:
    """Which of a table's cells each box is in, or -1."""
    x, y = boxes.centre[chosen], boxes.middle[chosen]
    numbers = np.full(len(chosen), -1)
    for number, (left, top, right, bottom) in enumerate(cells.tolist()):
        numbers[(left < x) & (x < right) & (top < y) & (y < bottom)] = number
    return numbers


def _columns(boxes: Boxes, letters: Chosen, letter: float, way: int) -> Iterator[Chosen]:
    bands = runs(letters, boxes.top[letters], boxes.bottom[letters], 0)
    done = start = 0
    while start < len(bands):
        end, sides = _longest_split(boxes, bands, start, letter)
        if not sides or _spans_gutter(boxes, bands[start], sides):
            start += 1
            continue
        if done < start:
            yield np.concatenate(bands[done:start])
        for side in sides[::way]:
            yield from _columns(boxes, side, letter, way)
        done = start = end
    if done < len(bands):
        yield np.concatenate(bands[done:])


def runs(chosen: Chosen, starts: Numbers, ends: Numbers, gap: float) -> list[Chosen]:
    """Groups boxes along one axis, parting them wherever more than `gap` is free of all."""
    if not len(chosen):
        return []
    order = np.argsort(starts)
    reached = np.maximum.accumulate(ends[order])
    return np.split(chosen[order], np.flatnonzero(starts[order][1:] - reached[:-1] > gap) + 1)


def _spans_gutter(boxes: Boxes, band: Chosen, sides: list[Chosen]) -> bool:
    """Whether it is a heading in large letters, with no more than a space above the gutter."""
    left, right = (np.intersect1d(band, side) for side in sides)
    if not (len(left) and len(right)):
        return False
    gap = boxes.left[right].min() - boxes.right[left].max()
    return bool(gap < _NARROWEST_GUTTER * np.percentile(boxes.height[band], 75))


def _longest_split(
    boxes: Boxes, bands: list[Chosen], start: int, letter: float
) -> tuple[int, list[Chosen]]:
    """How far a gutter runs down from a band, and what is on its two sides."""
    found: tuple[int, list[Chosen]] = start, []
    chosen = bands[start][:0]
    for end in range(start + 1, len(bands) + 1):
        chosen = np.concatenate((chosen, bands[end - 1]))
        left, right = boxes.left[chosen], boxes.right[chosen]
        order = np.argsort(left)
        opens, closes = np.maximum.accumulate(right[order])[:-1], left[order][1:]
        margins = np.minimum(opens - left.min(), right.max() - closes)
        widths = np.where(margins >= _NARROWEST_COLUMN * letter, closes - opens, 0) / letter
        if widths.max(initial=0) < _NARROWEST_GUTTER:
            # One column may start a little above the other, with a heading of its own.
            if end > start + 2 or found[1]:
                break
            continue
        sides = np.split(chosen[order], [widths.argmax() + 1])
        height = min(boxes.bottom[side].max() - boxes.top[side].min() for side in sides) / letter
        if height >= _SHORTEST_GUTTER and height * widths.max() >= _LEAST_GUTTER_AREA:
            found = end, sides
    return found if all(_is_prose(boxes, side) for side in found[1]) else (start, [])


def _is_prose(boxes: Boxes, side: Chosen) -> bool:
    """Whether its lines mostly fill it. Those of a table or a form, which has rows, do not."""
    lines = len(runs(side, boxes.top[side], boxes.bottom[side], 0))
    width = boxes.right[side].max() - boxes.left[side].min()
    return bool(boxes.width[side].sum() >= _LEAST_FILLED * lines * width)
