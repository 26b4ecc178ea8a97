"""Prints whole pages and spoils them as a scanner does, to measure readers on."""

import random
from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageDraw

from tilmach_recognizer.pictures.learning.fonts import Font
from tilmach_recognizer.pictures.learning.line_scans import compressed
from tilmach_recognizer.pictures.strips import Pixels
from tilmach_recognizer.pictures.visual_order import ARABIC_LETTER_MARK

_MEASURE, _MARGIN = 30, 3  # in ems


class Wear(NamedTuple):
    """How bad a scan is."""

    em: int  # pixels; 12 points at 200 dots an inch are 33
    skew: float  # at most, in degrees
    blur: float  # standard deviations, in pixels and in levels of grey
    noise: float
    quality: int  # of JPEG


MILD, HARSH = Wear(33, 1.5, 0.8, 6, 60), Wear(22, 3.0, 0.95, 12, 30)


class ScannedPage(NamedTuple):
    """A picture, with the truth about it."""

    pixels: Pixels
    lines: list[str]


def scanned_page(
    paragraphs: Iterable[str],
    font: Font,
    wear: Wear,
    rng: random.Random,
    *,
    is_right_to_left: bool,
    most_lines: int = 30,
) -> ScannedPage:
    """Takes as many paragraphs as it has room for."""
    face, direction = font.sized(2 * wear.em), "rtl" if is_right_to_left else "ltr"
    em, pitch = face.size, face.size * (1.6 if is_right_to_left else 1.3)
    lines: list[tuple[float, str]] = []  # each with its indent
    for paragraph in paragraphs:
        indent, words = 1.5 * em, list[str]()
        for word in font.printable(paragraph).split():
            if words and indent + face.getlength(" ".join((*words, word))) > _MEASURE * em:
                lines.append((indent, " ".join(words)))
                indent, words = 0, []
            words.append(word)
        lines += [(indent, " ".join(words))] if words else []
        if len(lines) >= most_lines:
            break
    del lines[most_lines:]
    size = int((_MEASURE + 2 * _MARGIN) * em), int(len(lines) * pitch + 2 * _MARGIN * em)
    page = Image.new("L", size, 240)
    draw = ImageDraw.Draw(page)
    for row, (indent, text) in enumerate(lines):
        x, y = _MARGIN * em + indent, _MARGIN * em + (row + 0.7) * pitch
        if is_right_to_left:
            draw.text(
                (size[0] - x, y), ARABIC_LETTER_MARK + text, 25, face, "rs", direction=direction
            )
        else:
            draw.text((x, y), text, 25, face, "ls", direction=direction)
    page = page.rotate(rng.uniform(-wear.skew, wear.skew), Image.Resampling.BILINEAR, fillcolor=240)
    soft = cv2.GaussianBlur(np.asarray(page.reduce(2), np.float32), (0, 0), wear.blur)
    noise = np.random.default_rng(rng.getrandbits(32)).normal(0, wear.noise, soft.shape)
    pixels = compressed(np.clip(soft + noise, 0, 255).astype(np.uint8), wear.quality)
    return ScannedPage(pixels, [text for _, text in lines])
