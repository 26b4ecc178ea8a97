"""Renders a PDF file's pages, and lists the characters of their text layers."""

import contextlib
import ctypes
import threading
from collections.abc import Iterator
from itertools import islice
from typing import Any, BinaryIO, NamedTuple

import cv2
import numpy as np
import pypdfium2
from pypdfium2 import raw

from tilmach_common.errors import InvalidInputError
from tilmach_recognizer.pictures.ink import Boxes
from tilmach_recognizer.pictures.picture_files import check_size
from tilmach_recognizer.pictures.strips import Pixels

_SCALE = 250 / 72  # pixels to a point
_MOST_PIXELS, _LONGEST_SIDE = 20_000_000, 10_000  # of a rendered page
_MOST_CHARACTERS, _MOST_PATHS = 50_000, 10_000  # of a page
_HYPHEN = 2  # PDFium's code for one that breaks a word
_ASCENT, _DESCENT = 0.75, 0.25  # of an em
_GRID = 100_000  # on which places are converted, as PDFium does that in whole numbers

_PDFIUM = threading.RLock()  # it may be called by only one thread at a time, whatever the file


class TextLayer(NamedTuple):
    """The characters that a page draws, in points from the top left corner as it is shown."""

    characters: list[str]
    fonts: list[str]
    boxes: Boxes
    size: tuple[float, float]
    pictured_share: float  # of the page, that pictures cover
    rules: Pixels  # 1 for each point of the page at which one is drawn


class _Style(NamedTuple):
    font: str
    across: float  # these two are the vector from the foot of an em to its head
    up: float


class PdfFile:
    """An open PDF file."""

    def __init__(self, file: BinaryIO) -> None:
        with _calling():
            self._document = pypdfium2.PdfDocument(file)
            self._document.init_forms()
            self.pages = len(self._document)
        self._flattened: set[int] = set()

    def close(self) -> None:
        with _PDFIUM:
            self._document.close()

    def page(self, index: int) -> Pixels:
        with self._opened(index) as page:
            for picture in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]):
                check_size(*picture.get_px_size())
            width, height = page.get_size()
            most = (_MOST_PIXELS / (width * height)) ** 0.5, _LONGEST_SIDE / max(width, height)
            with contextlib.closing(page.render(min(_SCALE, *most), grayscale=True)) as bitmap:
                return np.array(bitmap.to_numpy()).reshape(bitmap.height, bitmap.width)

    def text_layer(self, index: int) -> TextLayer:
        with self._opened(index) as page, contextlib.closing(page.get_textpage()) as text:
            (width, height), count = page.get_size(), text.count_chars()
            found = list(_characters(text.raw, count if count <= _MOST_CHARACTERS else 0))
            corners = np.array([box for _, _, box in found]).reshape(-1, 2, 2)
            shown = _as_shown(corners, page) * (width, height)
            pictures = [each.get_bounds() for each in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])]
            paths = islice(page.get_objects([raw.FPDF_PAGEOBJ_PATH], max_depth=1), _MOST_PATHS)
            outlines = np.array([each.get_bounds() for each in paths]).reshape(-1, 2, 2)
            rules = _rules(_as_shown(outlines, page) * (width, height), width, height)
        area = sum((right - left) * (top - bottom) for left, bottom, right, top in pictures)
        # What lies outside the page, such as a printer's notes, is not part of it.
        inside = ((shown.max(axis=1) > 0) & (shown.min(axis=1) < (width, height))).all(axis=1)
        (left, top), (across, down) = shown[inside].min(axis=1).T, np.ptp(shown[inside], axis=1).T
        kept = [each for each, is_inside in zip(found, inside, strict=True) if is_inside]
        return TextLayer(
            [character for character, _, _ in kept],
            [font for _, font, _ in kept],
            Boxes(left, top, across, down),
            (width, height),
            area / (width * height),
            rules,
        )

    @contextlib.contextmanager
    def _opened(self, index: int) -> Iterator[Any]:
        with _calling():
            if self._document.formenv and index not in self._flattened:
                self._flattened.add(index)  # which makes a form's entries part of the page's text
                with contextlib.closing(self._document[index]) as page:
                    page.flatten()
            with contextlib.closing(self._document[index]) as page:
                if min(page.get_size()) <= 0:
                    raise pypdfium2.PdfiumError("the page has no size")
                yield page


def _rules(outlines: Any, width: float, height: float) -> Pixels:
    """A path is a rule, or a rectangle with rules or another shade around it."""
    rules = np.zeros(
        (int(min(height, _LONGEST_SIDE)) + 1, int(min(width, _LONGEST_SIDE)) + 1), np.uint8
    )
    for corner, opposite in outlines.clip(-1, _LONGEST_SIDE).astype(int).tolist():
        cv2.rectangle(rules, corner, opposite, 1, thickness=2)
    return rules


def _characters(text: Any, count: int) -> Iterator[tuple[str, str, tuple[float, ...]]]:
    """Each with its font's name and its box. Spaces that PDFium has made up are left out."""
    box, x, y = raw.FS_RECTF(), ctypes.c_double(), ctypes.c_double()
    styles: dict[int, _Style] = {}  # by the address of the object that draws them
    for index in range(count):
        drawing = raw.FPDFText_GetTextObject(text, index)
        if not drawing or raw.FPDFText_IsGenerated(text, index) == 1:
            continue
        if (address := ctypes.addressof(drawing.contents)) not in styles:
            styles[address] = _style(text, index, drawing)
        font, across, up = styles[address]
        raw.FPDFText_GetLooseCharBox(text, index, box)
        raw.FPDFText_GetCharOrigin(text, index, x, y)
        # PDFium's boxes are of the ink in some files, so the height is taken from the font's size.
        if abs(up) >= abs(across):
            corners = box.left, y.value - _DESCENT * up, box.right, y.value + _ASCENT * up
        else:
            corners = x.value - _DESCENT * across, box.top, x.value + _ASCENT * across, box.bottom
        code = raw.FPDFText_GetUnicode(text, index)
        is_character = 0 < code < 0x110000 and not 0xD800 <= code < 0xE000
        yield "-" if code == _HYPHEN else chr(code) if is_character else "\ufffd", font, corners


def _style(text: Any, index: int, drawing: Any) -> _Style:
    name, matrix = ctypes.create_string_buffer(128), raw.FS_MATRIX()
    raw.FPDFText_GetFontInfo(text, index, name, len(name), None)
    raw.FPDFText_GetMatrix(text, index, matrix)
    if (matrix.a, matrix.d, matrix.e, matrix.f) == (1, 1, 0, 0):  # for text given as ActualText
        raw.FPDFPageObj_GetMatrix(drawing, matrix)
    size = raw.FPDFText_GetFontSize(text, index)
    return _Style(name.value.decode("latin-1"), size * matrix.c, size * matrix.d)


def _as_shown(points: Any, page: Any) -> Any:
    """From the page's own coordinates to shares of it as it is shown, turned and cropped."""
    converter = pypdfium2.PdfPosConv(page, (0, 0, _GRID, _GRID, 0))
    origin, *ends = (np.array(converter.to_page(*p)) for p in ((0, 0), (_GRID, 0), (0, _GRID)))
    return (np.nan_to_num(points) - origin) @ np.linalg.pinv(np.array(ends) - origin)


@contextlib.contextmanager
def _calling() -> Iterator[None]:
    with _PDFIUM:
        try:
            yield
        except pypdfium2.PdfiumError as error:
            if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                raise InvalidInputError("the PDF file needs a password; save it without") from None
            raise InvalidInputError("the PDF file is damaged or cut short") from None
