"""Chooses a file's format by its name."""

from pathlib import PurePath
from pkgutil import resolve_name

from tilmach_common import limits
from tilmach_common.media import RECOGNIZED_SUFFIXES
from tilmach_formats.document import Document, TooLargeError, UnknownFormatError, Upload

XLIFF_SUFFIXES = (".xlf", ".xliff", ".sdlxliff", ".mqxliff")
# What opens each, as MODULE:FUNCTION and any first argument. Importing them all would be slow.
FORMATS: dict[str, tuple[str, ...]] = {
    ".txt": ("text:open_text",),
    **dict.fromkeys((".html", ".htm"), ("html:open_html",)),
    **dict.fromkeys((".po", ".pot"), ("po:open_po",)),
    **dict.fromkeys(XLIFF_SUFFIXES, ("xliff:open_xliff",)),
    **dict.fromkeys((".md", ".markdown"), ("markdown.blocks:open_markdown",)),
    **dict.fromkeys((".json", ".arb"), ("resources.json_file:open_json",)),
    **dict.fromkeys((".yaml", ".yml"), ("resources.yaml_file:open_yaml",)),
    ".xml": ("resources.android:open_android",),
    ".properties": ("resources.properties:open_properties",),
    **dict.fromkeys((".csv", ".tsv"), ("csv_file:open_csv",)),
    ".srt": ("srt:open_srt",),
    ".vtt": ("vtt:open_vtt",),
    **{f".{kind}": ("office.documents:open_office", kind) for kind in ("docx", "xlsx", "pptx")},
}
# For messages: all that is translated, with what the recognizer reads first.
KINDS = " ".join((*FORMATS, *RECOGNIZED_SUFFIXES))
# Their locale is renamed only if it is the source's, which must therefore be known.
NAME_THEIR_LOCALE = (".json", ".arb", ".yaml", ".yml")


def check_size(upload: Upload) -> None:
    if len(upload.data) > limits.MAX_FILE_BYTES:
        raise upload.error(f"it is larger than the limit of {limits.MAX_FILE_BYTES >> 20} MiB")


def open_document(upload: Upload, suffix: str = "") -> Document:
    """`suffix` overrules that of the file's name."""
    suffix = suffix or PurePath(upload.name).suffix.lower()
    if suffix not in FORMATS:
        raise UnknownFormatError(f"{upload.name}: only these kinds of file are translated: {KINDS}")
    check_size(upload)
    function, *arguments = FORMATS[suffix]
    try:
        document: Document = resolve_name(f"tilmach_formats.{function}")(*arguments, upload)
        return document
    except TooLargeError as error:
        raise upload.error(str(error)) from None
