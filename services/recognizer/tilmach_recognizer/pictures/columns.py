"""Cuts a page into its columns, in reading order, by the white space between them (XY-cut)."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from tilmach_recognizer.pictures.ink import Boxes, Numbers

Chosen = NDArray[np.intp]  # some of a page's boxes

# In letter heights. Spaces line up by chance in a few lines, so a narrow gutter must be long.
_NARROWEST_GUTTER, _LEAST_GUTTER_AREA, _SHORTEST_GUTTER = 0.7, 28.0, 4.0
_NARROWEST_COLUMN = 10.0  # what is narrower is a list's markers or a table's cells


def columns_of(
    boxes: Boxes, letters: Chosen, letter: float, *, is_right_to_left: bool
) -> Iterator[Chosen]:
    """A heading that spans the columns below it is a column too."""
    bands = runs(letters, boxes.top[letters], boxes.bottom[letters], 0)
    done = start = 0
    while start < len(bands):
        end, sides = _longest_split(boxes, bands, start, letter)
        if not sides or _spans_gutter(boxes, bands[start], sides):
            start += 1
            continue
        if done < start:
            yield np.concatenate(bands[done:start])
        for side in reversed(sides) if is_right_to_left else sides:
            yield from columns_of(boxes, side, letter, is_right_to_left=is_right_to_left)
        done = start = end
    if done < len(bands):
        yield np.concatenate(bands[done:])


def runs(chosen: Chosen, starts: Numbers, ends: Numbers, gap: float) -> list[Chosen]:
    """Groups boxes along one axis, parting them wherever more than `gap` is free of all."""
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
    return found
