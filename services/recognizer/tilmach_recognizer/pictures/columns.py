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


def columns_of(
    boxes: Boxes, letters: Chosen, letter: float, cells: Rectangles, *, is_right_to_left: bool
) -> Iterator[Chosen]:
    """A heading that spans the columns below it is a column too, and so is each of the `cells` of
    a table's row in which some cell has several lines."""
    way = -1 if is_right_to_left else 1
    for bottom, row in _tall_rows(boxes, letters, letter, cells):
        middles = (boxes.top + boxes.height / 2)[letters]
        beside = np.setdiff1d(letters[middles < bottom], np.concatenate(row))
        yield from _columns(boxes, beside, letter, way)
        yield from row[::way]
        letters = np.setdiff1d(letters[middles >= bottom], np.concatenate(row))
    yield from _columns(boxes, letters, letter, way)


def _tall_rows(
    boxes: Boxes, letters: Chosen, letter: float, cells: Rectangles
) -> Iterator[tuple[float, list[Chosen]]]:
    """Each with its foot, and with what its cells hold from left to right."""
    x, y = (boxes.left + boxes.width / 2)[letters], (boxes.top + boxes.height / 2)[letters]
    for row in runs(np.arange(len(cells)), cells[:, 1], cells[:, 3] - letter / 2, 0):
        held, is_free = [], np.ones(len(letters), bool)
        for left, top, right, bottom in sorted(cells[row].tolist()):
            is_inside = is_free & (left < x) & (x < right) & (top < y) & (y < bottom)
            is_free &= ~is_inside
            held += [letters[is_inside]] if is_inside.any() else []
        if any(np.ptp(boxes.bottom[own]) > _SECOND_LINE * letter for own in held):
            yield float(cells[row, 3].max()), held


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
