"""Chooses a file's format by its name."""

from collections.abc import Callable
from pathlib import PurePath

from tilmach_common import limits
from tilmach_formats.document import Document, TooLargeError, UnknownFormatError, Upload
from tilmach_formats.docx import open_docx
from tilmach_formats.html import open_html
from tilmach_formats.po import open_po
from tilmach_formats.resources.android import open_android
from tilmach_formats.resources.json_file import open_json
from tilmach_formats.resources.properties import open_properties
from tilmach_formats.resources.yaml_file import open_yaml
from tilmach_formats.srt import open_srt
from tilmach_formats.text import open_text
from tilmach_formats.xliff import XLIFF_SUFFIXES, open_xliff

FORMATS: dict[str, Callable[[Upload], Document]] = {
    ".txt": open_text,
    **dict.fromkeys((".html", ".htm"), open_html),
    **dict.fromkeys((".po", ".pot"), open_po),
    **dict.fromkeys(XLIFF_SUFFIXES, open_xliff),
    **dict.fromkeys((".json", ".arb"), open_json),
    **dict.fromkeys((".yaml", ".yml"), open_yaml),
    ".xml": open_android,
    ".properties": open_properties,
    ".srt": open_srt,
    ".docx": open_docx,
}


def open_document(upload: Upload) -> Document:
    suffix = PurePath(upload.name).suffix.lower()
    if suffix not in FORMATS:
        raise UnknownFormatError(
            f"{upload.name}: only these kinds of file are translated: {' '.join(FORMATS)}"
        )
    if len(upload.data) > limits.MAX_FILE_BYTES:
        raise upload.error(f"it is larger than the limit of {limits.MAX_FILE_BYTES >> 20} MiB")
    try:
        return FORMATS[suffix](upload)
    except TooLargeError as error:
        raise upload.error(str(error)) from None
