"""Prints a line, and degrades it as presses, scanners and cameras do."""

import random

import cv2
import numpy as np
from PIL import Image, ImageDraw

from tilmach_recognizer.pictures.learning.fonts import Font
from tilmach_recognizer.pictures.learning.specimens import Specimen
from tilmach_recognizer.pictures.strips import (
    HEIGHT_IN_SPREADS,
    Pixels,
    Strip,
    centre_and_spread,
    strip_of,
)

_EM = 38  # pixels, before the line is scaled to a scan's resolution
_CANVAS_HEIGHT, _MARGIN = 3 * _EM, _EM // 2


class LinePrinter:
    """Prints lines in one font."""

    def __init__(self, font: Font, sample: str, *, is_right_to_left: bool) -> None:
        self.font, self._face = font, font.sized(_EM)
        self._direction = "rtl" if is_right_to_left else "ltr"
        sample = font.printable(sample) or "0"
        ink = self.print(sample)
        self.spread = max(centre_and_spread(ink)[1], 1.0)
        self.character_width = ink.shape[1] / len(sample) / (HEIGHT_IN_SPREADS * self.spread)

    def print(self, text: str, margin: int = _MARGIN) -> Pixels:
        width = self._face.getlength(text, direction=self._direction)
        canvas = Image.new("L", (int(width) + 2 * margin, _CANVAS_HEIGHT))
        ImageDraw.Draw(canvas).text(
            (margin, 0.6 * _CANVAS_HEIGHT), text, 255, self._face, "ls", direction=self._direction
        )
        return np.asarray(canvas)

    def _with_raised(self, ink: Pixels, digits: str, rng: random.Random) -> Pixels:
        """Word processors shrink and raise ordinary digits, each by its own amount."""
        scale = rng.uniform(0.55, 0.85)
        small = cv2.resize(
            self.print(digits, 1), None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA
        )
        top = max(0, round(0.6 * _CANVAS_HEIGHT * (1 - scale) - rng.uniform(0.28, 0.45) * _EM))
        raised = np.pad(small, ((top, _CANVAS_HEIGHT), (0, 0)))[:_CANVAS_HEIGHT]
        end = _MARGIN if self._direction == "rtl" else ink.shape[1] - _MARGIN
        return np.hstack((ink[:, :end], raised, ink[:, end:]))

    def scan(self, specimen: Specimen, stretch: float, rng: random.Random) -> Strip:
        ink = self.print(specimen.printed)
        if specimen.raised:
            ink = self._with_raised(ink, specimen.raised, rng)
        centre, own_spread = centre_and_spread(ink)
        # The layout takes a line's size from its own ink, or from its neighbours'.
        spread = max(own_spread, 0.7 * self.spread) if rng.random() < 0.4 else self.spread
        height = HEIGHT_IN_SPREADS * spread * rng.lognormvariate(0, 0.08)
        ink = _warped(_among_neighbours(ink, self.spread, rng), centre, height, rng)
        return strip_of(_scanned(_inked(ink, rng), rng), stretch)


def _among_neighbours(ink: Pixels, spread: float, rng: random.Random) -> Pixels:
    """The lines above and below reach into a strip. The line itself, shifted, stands for them."""
    result = ink.copy()
    pitch = min(round(spread * rng.uniform(5.2, 8)), len(ink) - 1)
    for target, source in (
        (slice(-pitch), slice(pitch, None)),
        (slice(pitch, None), slice(-pitch)),
    ):
        if rng.random() < 0.6:
            moved = np.roll(ink[source], rng.randrange(ink.shape[1]), axis=1)
            np.maximum(result[target], moved, out=result[target])
    if rng.random() < 0.03:  # underlined
        row = int(0.6 * _CANVAS_HEIGHT + rng.uniform(0.1, 0.35) * _EM)
        result[row : row + rng.randint(1, 2), rng.randrange(ink.shape[1] // 2) :] = 255
    return result


def _warped(ink: Pixels, centre: float, height: float, rng: random.Random) -> Pixels:
    """Cuts the strip out along a slightly wavy line. Bending the letters makes new fonts."""
    widening = rng.lognormvariate(0, 0.11)
    size = max(8, round(ink.shape[1] * widening)), max(8, round(height))
    noise = np.random.default_rng(rng.getrandbits(32))
    grid = 4, size[0] // 14 + 2
    x = np.linspace(0, ink.shape[1], 2 * grid[1] + 1)[1::2]
    y = np.linspace(-height / 2, height / 2, 2 * grid[0] + 1)[1::2, None]
    slant = rng.gauss(0, 0.2 if rng.random() < 0.2 else 0.03)
    wave = rng.gauss(0, 0.02 * height) * np.sin(x / rng.uniform(60, 300) + rng.uniform(0, 7))
    bend = rng.choice((0, 0.5, 0.9, 1.3))
    shifts = noise.normal(0, bend, (2, *grid)) + np.stack(np.broadcast_arrays(slant * y, wave))
    across, down = (cv2.resize(each.astype(np.float32), size) for each in shifts)
    across += np.arange(size[0], dtype=np.float32) / widening
    top = centre - height / 2 + rng.gauss(0, 0.03 * height)
    down += np.arange(size[1], dtype=np.float32)[:, None] + top
    return np.asarray(cv2.remap(ink, across, down, cv2.INTER_LINEAR))


def _inked(ink: Pixels, rng: random.Random) -> Pixels:
    """Too much or too little ink, unevenly, and specks."""
    noise = np.random.default_rng(rng.getrandbits(32))
    if rng.random() < 0.45:
        soft = cv2.GaussianBlur(ink, (0, 0), rng.uniform(0.6, 1.2)).astype(np.float32)
        coarse = noise.standard_normal((len(ink) // 3, ink.shape[1] // 3), np.float32)
        soft += cv2.resize(coarse, ink.shape[::-1]) * rng.uniform(0, 22)
        level = rng.uniform(0.22, 0.58) * np.percentile(ink[:, ::4], 99)
        ink = np.clip((soft - max(level, 45)) * 4 + 128, 0, 255).astype(np.uint8)
    if rng.random() < 0.15:
        for _ in range(rng.randint(1, 1 + ink.shape[1] // 60)):
            place = rng.randrange(ink.shape[1]), rng.randrange(len(ink))
            cv2.circle(ink, place, rng.choice((0, 0, 1, 1)), rng.choice((255, 255, 0)), -1)
    return ink


def _scanned(ink: Pixels, rng: random.Random) -> Pixels:
    """Resolution, focus, noise, and then either a threshold or compression."""
    if rng.random() < 0.1:
        return ink
    harshness = rng.random()
    scale = min(1, rng.uniform(0.36, 0.7) + 0.5 * rng.random() * (1 - harshness))
    ink = np.asarray(cv2.GaussianBlur(ink, (0, 0), 0.3 + 1.5 * harshness * rng.random()))
    small = cv2.resize(ink, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    noise = np.random.default_rng(rng.getrandbits(32)).standard_normal(small.shape, np.float32)
    grey = 30 + small * np.float32(rng.uniform(0.5, 0.88)) + noise * rng.uniform(0, 14 * harshness)
    scan = np.clip(grey, 0, 255).astype(np.uint8)
    if scale > 0.55 and rng.random() < 0.3:
        return np.asarray(cv2.threshold(scan, 0, 255, cv2.THRESH_OTSU)[1])
    return compressed(scan, rng.randint(20, 90)) if rng.random() < 0.6 else scan


def compressed(pixels: Pixels, quality: int) -> Pixels:
    jpeg = cv2.imencode(".jpg", pixels, (cv2.IMWRITE_JPEG_QUALITY, quality))[1]
    return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE))
