"""Plain text, and any format whose translations replace spans of the file."""

import re
from collections.abc import Iterable
from functools import partial

from tilmach_common.v1.translator_pb2 import FORMAT_UNSPECIFIED, Format, Translation
from tilmach_formats.document import Document, Upload

_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")


def open_text(upload: Upload) -> Document:
    text = upload.text()
    return replace_spans(text, (line.span() for line in _LINE.finditer(text)), FORMAT_UNSPECIFIED)


def replace_spans(text: str, spans: Iterable[tuple[int, int]], kind: Format.ValueType) -> Document:
    parts: list[str] = []
    document, done = Document(lambda: "".join(parts).encode(), kind), 0
    for start, end in spans:
        parts += (text[done:start], "")
        document.add(text[start:end], partial(_fill, parts, len(parts) - 1))
        done = end
    parts.append(text[done:])
    return document


def _fill(parts: list[str], index: int, translation: Translation) -> None:
    parts[index] = translation.text
