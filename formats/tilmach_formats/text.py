"""Plain text, a line at a time."""

import re
from functools import partial

from tilmach_common.v1.translator_pb2 import Translation
from tilmach_formats.document import Document, Upload
from tilmach_formats.splice import Splice

_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")


def open_text(upload: Upload) -> Document:
    splice = Splice(upload.text())
    document = Document(splice.encode)
    for line in _LINE.finditer(splice.source):
        document.add(line[0], partial(_fill, splice, line.span()))
    return document


def _fill(splice: Splice, span: tuple[int, int], translation: Translation) -> None:
    splice.replace(span, translation.text)
