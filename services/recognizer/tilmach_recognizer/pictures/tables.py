"""Finds the cells that a table's rules enclose."""

import cv2
import numpy as np
from numpy.typing import NDArray

from tilmach_recognizer.pictures.strips import Pixels

Rectangles = NDArray[np.float64]  # a row for each: left, top, right and bottom

NO_CELLS: Rectangles = np.zeros((0, 4))

_FEWEST_CELLS = 4  # fewer are frames
_LARGEST_SHARE = 0.25  # of the page


def enclosed_cells(rules: Pixels, letter: float) -> Rectangles:
    """`rules` is 1 where there is one. Both it and `letter` are in the page's units."""
    _, _, found, _ = cv2.connectedComponentsWithStats(1 - rules, connectivity=4)
    left, top, width, height, area = found[1:].T.astype(np.float64)
    is_cell = (np.minimum(width, height) > letter) & (area > 0.8 * width * height)
    is_cell &= area < _LARGEST_SHARE * rules.size
    cells = np.column_stack((left, top, left + width, top + height))[is_cell]
    return cells if len(cells) >= _FEWEST_CELLS else NO_CELLS
