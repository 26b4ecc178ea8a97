"""Decodes the pages of a PNG, JPEG or TIFF file."""

import contextlib
import warnings
from collections.abc import Iterator
from typing import BinaryIO

import cv2
import numpy as np
from PIL import Image, ImageOps

from tilmach_common import limits
from tilmach_common.errors import InvalidInputError
from tilmach_recognizer.pictures.strips import Pixels

_FORMATS = ("PNG", "JPEG", "TIFF")

Image.MAX_IMAGE_PIXELS = None  # `check_size` comes first, and says more
warnings.filterwarnings("ignore", module=r"PIL\.")  # about a damaged file, which gets its error


class PictureFile:
    """Only a TIFF file has more than one page."""

    def __init__(self, file: BinaryIO) -> None:
        with _decoding():
            self._image = Image.open(file, formats=_FORMATS)
            self.pages = 1
            with contextlib.suppress(EOFError):
                # Counted here, since a file may claim any number.
                while self._image.format == "TIFF" and self.pages <= limits.MAX_PAGES:
                    self._image.seek(self.pages)
                    self.pages += 1

    def page(self, index: int) -> Pixels:
        with _decoding():
            self._image.seek(index)
            check_size(*self._image.size)
            self._image.draft("L", None)
            across, down = self._image.info.get("dpi") or (1, 1)
            pixels = _grey(ImageOps.exif_transpose(self._image))
        if self._image.format == "TIFF" and 1.5 * down < across < 2.5 * down:  # a fax
            return np.repeat(pixels, 2, axis=0)[: limits.MAX_PAGE_SIDE]
        return pixels


def check_size(width: int, height: int) -> None:
    if width * height > limits.MAX_PAGE_PIXELS or max(width, height) > limits.MAX_PAGE_SIDE:
        raise InvalidInputError(
            f"a picture has {width:,} by {height:,} pixels. The limits are "
            f"{limits.MAX_PAGE_PIXELS // 10**6} million, and {limits.MAX_PAGE_SIDE:,} a side."
        )


def _grey(image: Image.Image) -> Pixels:
    if image.mode.startswith(("I", "F")):  # more than 8 bits, which converting would cut off
        deep = np.nan_to_num(np.asarray(image, np.float32))
        return np.asarray(cv2.convertScaleAbs(deep, alpha=255 / max(float(deep.max()), 1e-9)))
    if not image.has_transparency_data:
        return np.asarray(image.convert("L"))
    grey, opacity = image.convert("RGBA").convert("LA").split()
    paper = Image.new("L", image.size, 255)
    paper.paste(grey, mask=opacity)
    return np.asarray(paper)


@contextlib.contextmanager
def _decoding() -> Iterator[None]:
    try:
        yield
    except (InvalidInputError, MemoryError):
        raise
    except Exception:  # Pillow's parsers raise many kinds
        raise InvalidInputError("the picture is damaged or cut short") from None
