"""Moses's files give meaning to some characters, so tokens are escaped at this boundary only."""

import re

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
_UNESCAPES = {code: character for character, code in _ESCAPES.items()} | {_PLUS: "+"}
_ESCAPED = re.compile("|".join(_UNESCAPES))


def escape(token: str) -> str:
    return token.translate(_ESCAPE_TABLE)


def source_to_moses(key: str) -> str:
    """Writes a source vocabulary entry. Only a suffix starts with a plus sign."""
    mark, text = key[0], escape(key[1:])
    if mark == "+":
        return mark + text
    return _PLUS + text[1:] if text.startswith("+") else text


def unescape(token: str) -> str:
    return _ESCAPED.sub(lambda match: _UNESCAPES[match[0]], token)


def source_from_moses(token: str) -> str:
    if token.startswith("+") and len(token) > 1:
        return "+" + unescape(token[1:])
    return " " + unescape(token)


def split_tokens(text: str) -> list[str]:
    """Splits as Moses does: a no-break or ideographic space is part of a token."""
    return [token for token in text.replace("\t", " ").split(" ") if token]


def is_factored(token: str) -> bool:
    return "|" in token.strip("|")
