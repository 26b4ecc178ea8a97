"""Java's .properties files."""

import re
from functools import partial

import javaproperties

from tilmach_common.text.encodings import GB18030, choose_encoding
from tilmach_formats.document import Document, Upload, check_count
from tilmach_formats.markup import icu
from tilmach_formats.resources.resource import Resource
from tilmach_formats.splice import Splice

_CONTINUATION = r"\\(?:\r\n?|\n)[ \t\f]*+"
_GAP = rf"(?:[ \t\f]|{_CONTINUATION})*+"
_BEFORE_VALUE = re.compile(rf"{_GAP}(?:{_CONTINUATION}|\\.|[^ \t\f\r\n=:\\])*+{_GAP}[=:]?{_GAP}")
_CONTINUED_LINES = re.compile(r"(?<![^\r\n])(?:[^\r\n]++(?<=\\)(?:\r\n?|\n))++")
_MOST_LINES = 1_000  # the library takes quadratic time to join them
_ARGUMENT = re.compile(r"\{\d+[,}]")
_LONE_APOSTROPHE = re.compile(r"(?<!')'(?!')")
_BEYOND_ASCII, _BEYOND_LATIN_1 = re.compile(r"[^\0-\x7f]+"), re.compile(r"[^\0-\xff]+")
_ESCAPES = str.maketrans({"\\": r"\\", "\n": r"\n", "\r": r"\r", "\t": r"\t", "\f": r"\f"})


def open_properties(upload: Upload) -> Document:
    """Writes UTF-8 only if the source is: \\u escapes are right for every version of Java."""
    is_gb18030 = choose_encoding(upload.data) == GB18030
    splice = Splice(upload.text("" if is_gb18030 else "iso-8859-1"))
    is_utf8 = not splice.source.isascii() and upload.data.endswith(splice.source.encode())
    splice.check_lines()
    for lines in _CONTINUED_LINES.finditer(splice.source):
        check_count("lines in one value", len(lines[0].splitlines()), _MOST_LINES)

    def serialise() -> bytes:
        if is_utf8:
            return splice.encode()
        return _with_escapes(splice.text(), _BEYOND_LATIN_1).encode("latin-1")

    def write(span: tuple[int, int], text: str, *, doubles_apostrophes: bool) -> None:
        text = (text.replace("'", "''") if doubles_apostrophes else text).translate(_ESCAPES)
        if text.startswith((" ", "=", ":")):
            text = "\\" + text
        splice.replace(span, text if is_utf8 else _with_escapes(text, _BEYOND_ASCII))

    resource, place = Resource(serialise), 0
    try:
        for entry in javaproperties.parse(splice.source):
            if isinstance(entry, javaproperties.KeyValue):
                (entry.key + entry.value).encode()  # fails on half of a surrogate pair
                before = _BEFORE_VALUE.match(entry.source)
                assert before
                span = (place + before.end(), place + len(entry.source.rstrip("\r\n")))
                doubles = _doubles_apostrophes(entry.value)
                value = entry.value.replace("''", "'") if doubles else entry.value
                resource.add(entry.key, value, partial(write, span, doubles_apostrophes=doubles))
            place += len(entry.source)
    except (javaproperties.InvalidUEscapeError, UnicodeEncodeError):
        raise upload.error("a \\u escape is not a character", splice.line_at(place)) from None
    return resource.document


def _doubles_apostrophes(value: str) -> bool:
    """Whether it is for MessageFormat, where one apostrophe would switch off the arguments."""
    is_message_format = bool(_ARGUMENT.search(value)) and not icu.ARGUMENT.search(value)
    return is_message_format and not _LONE_APOSTROPHE.search(value)


def _with_escapes(text: str, characters: re.Pattern[str]) -> str:
    return characters.sub(lambda run: javaproperties.escape(run[0]), text)
