"""Plain text, and any format whose translations replace spans of the file."""

import re
from collections.abc import Iterable
from functools import partial

from tilmach_common.v1.translator_pb2 import FORMAT_UNSPECIFIED, Format, Translation
from tilmach_formats.document import Document, Upload
from tilmach_formats.splice import Splice

_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")


def open_text(upload: Upload) -> Document:
    text = upload.text()
    return replace_spans(text, (line.span() for line in _LINE.finditer(text)), FORMAT_UNSPECIFIED)


def replace_spans(text: str, spans: Iterable[tuple[int, int]], kind: Format.ValueType) -> Document:
    splice = Splice(text)
    document = Document(splice.encode, kind)
    for start, end in spans:
        document.add(text[start:end], partial(_fill, splice, (start, end)))
    return document


def _fill(splice: Splice, span: tuple[int, int], translation: Translation) -> None:
    splice.replace(span, translation.text)
