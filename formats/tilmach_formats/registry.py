"""Chooses a file's format by its name."""

from collections.abc import Callable
from functools import partial
from pathlib import PurePath

from tilmach_common import limits
from tilmach_formats.csv_file import open_csv
from tilmach_formats.document import Document, TooLargeError, UnknownFormatError, Upload
from tilmach_formats.html import open_html
from tilmach_formats.po import open_po
from tilmach_formats.resources.android import open_android
from tilmach_formats.resources.json_file import open_json
from tilmach_formats.srt import open_srt
from tilmach_formats.text import open_text
from tilmach_formats.vtt import open_vtt
from tilmach_formats.xliff import XLIFF_SUFFIXES, open_xliff


def _open_markdown(upload: Upload) -> Document:
    from tilmach_formats.markdown.blocks import open_markdown  # slow to load

    return open_markdown(upload)


def _open_office(kind: str, upload: Upload) -> Document:
    from tilmach_formats.office.documents import open_office  # slow to load

    return open_office(kind, upload)


def _open_properties(upload: Upload) -> Document:
    from tilmach_formats.resources.properties import open_properties  # slow to load

    return open_properties(upload)


def _open_yaml(upload: Upload) -> Document:
    from tilmach_formats.resources.yaml_file import open_yaml  # slow to load

    return open_yaml(upload)


FORMATS: dict[str, Callable[[Upload], Document]] = {
    ".txt": open_text,
    **dict.fromkeys((".html", ".htm"), open_html),
    **dict.fromkeys((".po", ".pot"), open_po),
    **dict.fromkeys(XLIFF_SUFFIXES, open_xliff),
    **dict.fromkeys((".md", ".markdown"), _open_markdown),
    **dict.fromkeys((".json", ".arb"), open_json),
    **dict.fromkeys((".yaml", ".yml"), _open_yaml),
    ".xml": open_android,
    ".properties": _open_properties,
    **dict.fromkeys((".csv", ".tsv"), open_csv),
    ".srt": open_srt,
    ".vtt": open_vtt,
    **{f".{kind}": partial(_open_office, kind) for kind in ("docx", "xlsx", "pptx")},
}
# Their locale is renamed only if it is the source's, which must therefore be known.
NAME_THEIR_LOCALE = (".json", ".arb", ".yaml", ".yml")


def open_document(upload: Upload, suffix: str = "") -> Document:
    """`suffix` overrules that of the file's name."""
    suffix = suffix or PurePath(upload.name).suffix.lower()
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
