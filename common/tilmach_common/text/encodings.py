"""Chooses the encoding in which a user's file is read."""

import codecs

from tilmach_common.errors import InvalidInputError

UTF_8, GB18030 = "utf-8", "gb18030"
# With these as its `errors`, a decoder writes DAMAGE for what it cannot read. No text has it.
MARK_DAMAGE, DAMAGE = "tilmach.mark", "\udc80"
codecs.register_error(MARK_DAMAGE, lambda error: (DAMAGE, getattr(error, "end", 0)))

_BYTE_ORDER_MARKS = {
    "utf-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),  # before UTF-16's, which starts alike
    "utf-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
    UTF_8: (codecs.BOM_UTF8,),
}
# Files that declare the first are commonly in the second, and browsers read them so.
_SUPERSETS = {"gb2312": GB18030, "gbk": GB18030, "iso8859-1": "cp1252", "ascii": "cp1252"}
# The others are only rivals: a text that is more likely one of them is refused, not misread.
_CANDIDATES = [GB18030, "big5", "cp1251", "cp1252"]
# Python's codecs for host names, source code and old mail, which can yield what is not text.
_NOT_FOR_FILES = ("idna", "punycode", "unicode-escape", "raw-unicode-escape", "utf-7")
_MOST_MESS = 0.4  # the library's 0.2 refuses too many short tables that mix two scripts


def encoding_named(name: str) -> str:
    """Python's name for an encoding that the user chose. Empty stays empty."""
    try:
        "".encode(name or UTF_8)  # refuses codecs that are not for text, such as zlib
        if (known := name and codecs.lookup(name).name) in _NOT_FOR_FILES:
            raise LookupError
        return known
    except (LookupError, ValueError):
        raise InvalidInputError(
            f"{name[:40]!r} is not an encoding. Try utf-8, utf-16, gb18030 or windows-1251."
        ) from None


def choose_encoding(data: bytes, declared: str = "") -> str:
    """The encoding of a file, or of whole lines from its start.

    `declared` is the one that the file names. Where nothing fits, the answer is UTF-8, so that
    decoding fails at the first byte that is wrong.
    """
    for encoding, marks in _BYTE_ORDER_MARKS.items():
        if data.startswith(marks):
            return encoding
    # Editors that convert a file to UTF-8 leave its old declaration.
    if _is_mostly_utf8(data):
        return UTF_8
    if believable := _believable(declared):
        return believable
    from charset_normalizer import from_bytes

    best = from_bytes(data, cp_isolation=_CANDIDATES, threshold=_MOST_MESS).best()
    return GB18030 if best and best.encoding == GB18030 else UTF_8


def damage_in(line: str, encoding: str) -> str:
    """Why a line that was decoded with MARK_DAMAGE cannot be used. Empty if it can."""
    if "\0" in line:
        reason = "this is not text, or it is UTF-16 with no byte-order mark"
        if encoding in ("utf-16", "utf-32"):
            return (
                f"this is not {encoding.upper()} text with a byte-order mark. "
                f"If it lacks only the mark, name {encoding}-le or {encoding}-be."
            )
    elif DAMAGE in line:
        before = line[: line.index(DAMAGE)].encode(encoding, "replace")
        reason = f"byte {len(before) - len(''.encode(encoding)) + 1} is not {encoding.upper()}"
    else:
        return ""
    return f"{reason}. Save the file as UTF-8, or name its encoding."


def _is_mostly_utf8(data: bytes) -> bool:
    """A damaged byte must be reported with its line, though the whole may spell GB18030."""
    text = data.decode(UTF_8, MARK_DAMAGE)
    return text.count(DAMAGE) <= (len(text) - len(text.encode("ascii", "ignore"))) / 4


def _believable(declared: str) -> str:
    """A declaration was read as ASCII, so its encoding must agree with ASCII."""
    try:
        name = encoding_named(declared)
        if name and b"\\u0041+-".decode(name) == "\\u0041+-":
            return _SUPERSETS.get(name, name)
    except (InvalidInputError, ValueError):
        pass
    return ""
