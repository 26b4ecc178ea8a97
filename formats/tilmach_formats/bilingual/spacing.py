"""Keeps a code that stands for a word, such as a name or a number, apart from its neighbours."""

import regex

from tilmach_formats.markup.inline import BETWEEN_WORDS

_CODE = regex.compile(rf"<{BETWEEN_WORDS} id=\d+>")
# A letter or digit of a script that puts spaces between words.
_SPACED = regex.compile(
    r"[[\p{L}\p{M}\p{N}]--[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
    r"\p{Tibetan}]]",
    regex.VERSION1,
)
_NEEDS_SPACE_AFTER = (",", ";", ":", "!", "?", ".", "،", "؛", "؟")


def space_codes(source: str, translation: str) -> str:
    """Adds the spaces that a machine translation lost. Both texts are as `Inline` writes them."""
    words: dict[str, bool] = {}  # whether each has white space before it in the source
    for code in _CODE.finditer(source):
        before, after = _neighbours(code)
        if not (_SPACED.match(before) or _SPACED.match(after) or before == ">" or after == "<"):
            words[code[0]] = before.isspace()

    def spaced(code: regex.Match[str]) -> str:
        if code[0] not in words:
            return code[0]
        before, after = _neighbours(code)
        following = _CODE.match(translation, code.end())
        left = _SPACED.match(before) or (words[code[0]] and before in _NEEDS_SPACE_AFTER)
        right = _SPACED.match(after) or (following and following[0] in words)
        return f"{' ' if left else ''}{code[0]}{' ' if right else ''}"

    return _CODE.sub(spaced, translation) if words else translation


def _neighbours(code: regex.Match[str]) -> tuple[str, str]:
    start, end = code.span()
    return code.string[max(0, start - 1) : start], code.string[end : end + 1]
