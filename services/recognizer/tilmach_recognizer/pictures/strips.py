"""The form in which the network sees a line: a strip of one height, with the ink as 1."""

import cv2
import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]
Strip = NDArray[np.float32]

HEIGHT = 40
# A line's size is the standard deviation of its ink's height, which dots and tails hardly change.
HEIGHT_IN_SPREADS = 7.5

_DARKEST_SHARE = 98  # the percentile that counts as full ink


def centre_and_spread(ink: Pixels) -> tuple[float, float]:
    """The mean and standard deviation of the row in which the ink is."""
    rows, weights = np.arange(len(ink)) + 0.5, ink.sum(axis=1) + 1e-6
    centre = np.average(rows, weights=weights)
    return float(centre), float(np.sqrt(np.average((rows - centre) ** 2, weights=weights)))


def strip_of(ink: Pixels, stretch: float) -> Strip:
    """Scales a line that is already cut out, and evens its contrast."""
    width = max(1, round(ink.shape[1] * stretch * HEIGHT / ink.shape[0]))
    method = cv2.INTER_AREA if len(ink) > HEIGHT else cv2.INTER_LINEAR
    scaled = cv2.resize(ink, (width, HEIGHT), interpolation=method)
    shares = np.bincount(scaled.ravel(), minlength=256).cumsum() * 100 / scaled.size
    paper, darkest = np.searchsorted(shares, (40, _DARKEST_SHARE))
    strip = (scaled.astype(np.float32) - np.float32(paper)) / np.float32(max(darkest - paper, 32))
    return np.clip(strip, 0, 1.25)
