"""Reads a picture or a PDF file, page by page."""

import contextlib
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import BinaryIO, NamedTuple

import cv2
import numpy as np

import tilmach_native as native
from tilmach_common import limits
from tilmach_common.errors import DeadlineError, InvalidInputError, UnsupportedError
from tilmach_common.text.language import Language
from tilmach_common.v1 import recognizer_pb2 as api
from tilmach_recognizer.pictures.line_reader import changes_case
from tilmach_recognizer.pictures.paragraphs import ParagraphBuilder, TextLine
from tilmach_recognizer.pictures.pdf_files import PdfFile
from tilmach_recognizer.pictures.picture_files import PictureFile
from tilmach_recognizer.pictures.scans import ScanReader
from tilmach_recognizer.pictures.strips import Pixels
from tilmach_recognizer.pictures.tesseract import names_of
from tilmach_recognizer.pictures.text_layer import LayerJudge, layer_lines, with_brackets_as_typed

_PAGE_SECONDS = 120.0
_PICTURE_SIDE, _PICTURE_QUALITY = 1_800, 55
# A page with more picture or less text than this may have print that its layer lacks.
_PICTURED_SHARE, _LITTLE_TEXT = 0.01, 200
_SCANNED_SHARE = 0.5
_BEYOND_BOX = 0.2  # of an em, that tall letters reach
_FEW_LETTERS = 3


class _Read(NamedTuple):
    source: api.PageSource.ValueType
    columns: list[list[TextLine]]
    unread: int
    picture: Callable[[], Pixels]


class DocumentReader:
    """With no `scans`, it can only take the text of a PDF file."""

    def __init__(self, language: Language, scans: ScanReader | None) -> None:
        self._language, self._scans = language, scans

    def pictures(
        self, file: BinaryIO, *, include_pictures: bool
    ) -> Iterator[api.RecognizeResponse]:
        pictures = PictureFile(file)
        if not (scans := self._scans):
            raise self._no_reader("this model has no reader of pictures")
        yield from self._pages(
            pictures.pages, lambda index: _scanned(scans, pictures.page(index)), include_pictures
        )

    def pdf(self, file: BinaryIO, *, include_pictures: bool) -> Iterator[api.RecognizeResponse]:
        with contextlib.closing(PdfFile(file)) as pdf:
            judge = LayerJudge(self._language, self._scans.reader.error_rate if self._scans else 0)
            read = partial(self._pdf_page, pdf, judge)
            yield from self._pages(pdf.pages, read, include_pictures)

    def _pages(
        self, count: int, read: Callable[[int], _Read], include_pictures: bool
    ) -> Iterator[api.RecognizeResponse]:
        """A page is held back until the next is read, since its last paragraph may go on there."""
        if count > limits.MAX_PAGES:
            raise InvalidInputError(f"it has more than {limits.MAX_PAGES:,} pages")
        builder = ParagraphBuilder(self._scans.reader.keeps_hyphen if self._scans else changes_case)
        held: list[api.RecognizeResponse] = []
        has_text, unread = False, 0
        for index in range(count):
            try:
                found = read(index)
            except InvalidInputError as error:
                raise InvalidInputError(
                    f"page {index + 1}: {error}" if count > 1 else str(error)
                ) from None
            except TimeoutError:
                raise DeadlineError(
                    f"page {index + 1} took over {_PAGE_SECONDS:g} seconds"
                ) from None
            response = api.RecognizeResponse(progress=(index + 1) / count)
            page = response.page
            page.number, page.source, page.unread_lines = index + 1, found.source, found.unread
            for line in (line for column in found.columns for line in column):
                line.place.page, has_text = page.number, True
            builder.add_page(page, found.columns)
            unread += found.unread
            if include_pictures:
                page.picture = _jpeg(found.picture())
            yield from held
            held = [response]
        if not has_text and unread and not self._scans:
            raise self._no_reader("it has no sound text layer, and this model has no reader")
        if not has_text:
            cause = f"; is it printed {self._language.tag}, and sharp?" if unread else ""
            raise InvalidInputError(f"no text was found in it{cause}")
        yield from held

    def _pdf_page(self, pdf: PdfFile, judge: LayerJudge, index: int) -> _Read:
        layer, pixels, scans = pdf.text_layer(index), cache(partial(pdf.page, index)), self._scans
        columns = layer_lines(layer, self._language)
        lines = [each for column in columns for each in column]
        if not judge.is_sound(lines, (lambda at: _line_at(scans, pixels(), at)) if scans else None):
            if scans:
                return _scanned(scans, pixels())
            unread = max(len(lines), int(layer.pictured_share > _SCANNED_SHARE))
            return _Read(api.PAGE_SOURCE_UNSPECIFIED, [], unread, pixels)
        texts = with_brackets_as_typed([[each.line for each in column] for column in columns])
        size = sum(len(each.line.text) for each in lines)
        is_scan = layer.pictured_share > _SCANNED_SHARE and size < _LITTLE_TEXT
        if not scans or (layer.pictured_share < _PICTURED_SHARE and size >= _LITTLE_TEXT):
            return _Read(api.PAGE_SOURCE_TEXT_LAYER, texts, int(is_scan), pixels)
        rest = pixels().copy()
        for each in lines:
            rest[_area(each.line.place, rest, _BEYOND_BOX)] = 255
        pictured = scans.read(rest, native.Deadline(_PAGE_SECONDS), may_turn=is_scan)
        if len(pictured.text) > size:  # the layer is only a stamp on a scan
            return _scanned(scans, pixels())
        # What little is left of a logo or a chart is not text.
        more = [[x for x in column if len(x.text) > _FEW_LETTERS] for column in pictured.columns]
        return _Read(api.PAGE_SOURCE_TEXT_LAYER, texts + more, pictured.unread * is_scan, pixels)

    def _no_reader(self, problem: str) -> UnsupportedError:
        name = names_of(self._language.tag)[-1].replace("_", "-")
        return UnsupportedError(
            f"{problem}. Train one with --ocr, or install Tesseract with its data for "
            f"{self._language.tag} (on Debian or Ubuntu, tesseract-ocr-{name})."
        )


def _scanned(scans: ScanReader, pixels: Pixels) -> _Read:
    scan = scans.read(pixels, native.Deadline(_PAGE_SECONDS))
    source = scans.reader.source if any(scan.columns) else api.PAGE_SOURCE_UNSPECIFIED
    return _Read(source, scan.columns, scan.unread, lambda: ~scan.ink)


def _area(place: api.PrintedLine, page: Pixels, beyond: float) -> tuple[slice, slice]:
    """With a margin, of which `beyond` is the share of the line's height above and below."""
    (height, width), margin = page.shape, beyond * (place.bottom - place.top)
    rows = np.clip((place.top - margin, place.bottom + margin), 0, 1) * height
    columns = np.clip(np.array([place.left, place.right]) * width + (-4, 4), 0, width)
    return slice(*rows.astype(int)), slice(*columns.astype(int))


def _line_at(scans: ScanReader, page: Pixels, place: api.PrintedLine) -> str | None:
    if not (cut := page[_area(place, page, 0)]).size:
        return None
    cut = np.pad(cut, 20, constant_values=cut.max())
    scan = scans.read(cut, native.Deadline(_PAGE_SECONDS), may_turn=False)
    # The box may also hold the tails of the lines above and below.
    line = max((line for c in scan.columns for line in c), key=lambda x: len(x.text), default=None)
    return line.text if line and not line.place.doubtful else None


def _jpeg(pixels: Pixels) -> bytes:
    scale = min(1, _PICTURE_SIDE / max(pixels.shape))
    size = [max(1, round(side * scale)) for side in pixels.shape[::-1]]
    small = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)
    return cv2.imencode(".jpg", small, (cv2.IMWRITE_JPEG_QUALITY, _PICTURE_QUALITY))[1].tobytes()
