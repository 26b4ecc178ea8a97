"""Chooses a file's format by its name."""

from collections.abc import Callable
from pathlib import PurePath

from tilmach_common import limits
from tilmach_formats.document import Document, Upload
from tilmach_formats.docx import open_docx
from tilmach_formats.html import open_html
from tilmach_formats.po import open_po, po_pairs
from tilmach_formats.srt import open_srt
from tilmach_formats.text import open_text
from tilmach_formats.tmx import tmx_pairs
from tilmach_formats.xliff import XLIFF_SUFFIXES, open_xliff, xliff_pairs

FORMATS: dict[str, Callable[[Upload], Document]] = {
    ".txt": open_text,
    **dict.fromkeys((".html", ".htm"), open_html),
    **dict.fromkeys((".po", ".pot"), open_po),
    **dict.fromkeys(XLIFF_SUFFIXES, open_xliff),
    ".srt": open_srt,
    ".docx": open_docx,
}
# The bilingual formats, whose finished translations can be learnt.
PAIR_READERS = {".tmx": tmx_pairs, ".po": po_pairs, **dict.fromkeys(XLIFF_SUFFIXES, xliff_pairs)}


def open_document(upload: Upload) -> Document:
    suffix = PurePath(upload.name).suffix.lower()
    if suffix not in FORMATS:
        raise upload.error(f"only these kinds of file are translated: {' '.join(FORMATS)}")
    if len(upload.data) > limits.MAX_FILE_BYTES:
        raise upload.error(f"it is larger than the limit of {limits.MAX_FILE_BYTES >> 20} MiB")
    document = FORMATS[suffix](upload)
    for what, count, limit in (
        ("it has", sum(map(len, document.segments)), limits.MAX_FILE_CHARACTERS),
        (
            "a paragraph has",
            max(map(len, document.segments), default=0),
            limits.MAX_TEXT_CHARACTERS,
        ),
    ):
        if count > limit:
            raise upload.error(f"{what} {count:,} characters of text, and the limit is {limit:,}")
    return document
