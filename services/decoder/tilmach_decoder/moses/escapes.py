"""Moses's files give meaning to some characters, so tokens are escaped at this boundary only."""

_ESCAPES = {
    "&": "&amp;",
    "|": "&#124;",
    "<": "&lt;",
    ">": "&gt;",
    "'": "&apos;",
    '"': "&quot;",
    "[": "&#91;",
    "]": "&#93;",
    " ": "&#32;",
}
_ESCAPE_TABLE = str.maketrans(_ESCAPES)
_PLUS = "&#43;"


def escape(token: str) -> str:
    return token.translate(_ESCAPE_TABLE)


def source_to_moses(key: str) -> str:
    """Writes a source vocabulary entry. Only a suffix starts with a plus sign."""
    mark, text = key[0], escape(key[1:])
    if mark == "+":
        return mark + text
    return _PLUS + text[1:] if text.startswith("+") else text
