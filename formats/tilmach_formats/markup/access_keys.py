"""Takes the sign of an access key out of a label, as in &Open or _Save, and puts it back."""

from collections.abc import Callable, Sequence

import regex

from tilmach_formats.markup.layout import Piece, split_pieces, text_of

SIGN = regex.compile(r"[&_~]\p{L}")

_LONGEST_LABEL = 8  # words
_IN_WORD = regex.compile(
    r"(?<![^\s(«“\"'])(?P<before>\p{L}*+)(?P<sign>[&_~])(?P<after>\p{L}++)"
    r"(?=[\s)»”\"',:…?!؟،：，]|\.+(?:\s|$)|$)"
)
_APPENDED = regex.compile(r" ?[(（](?P<sign>[&_~])(?P<after>\w)[)）]")  # 文件(&F)
_PLAIN_WORD = regex.compile(r"(?<![^\s(«“\"])\p{L}++(?![^\s)»”\",:…?!.]|\.\w)")
_ENDING = regex.compile(r"[.…:：。?？!！]*$")
_SCRIPT_WITHOUT_KEYS = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]")


def take_access_key(
    pieces: Sequence[Piece], is_word: Callable[[str], bool]
) -> tuple[Sequence[Piece], str]:
    """Returns the label without its sign, and the sign with its letter if there was one."""
    text = text_of(pieces)
    if len(text.split()) > _LONGEST_LABEL:
        return pieces, ""
    appended = _APPENDED.findall(text)
    keys = [match for match in _IN_WORD.finditer(text) if _is_key(match, is_word)]
    if len(appended) == 1 and (match := _APPENDED.search(text)):
        span = match.span()
    elif len(keys) == 1:
        match, span = keys[0], keys[0].span("sign")
    else:
        return pieces, ""
    before, _, after = split_pieces(pieces, span)
    return before + after, match["sign"] + match["after"][0]


def access_key_edit(text: str, key: str) -> tuple[int, str]:
    """Where to insert what, in a translation."""
    sign, letter = key[0], key[1]
    free = [place for word in _PLAIN_WORD.finditer(text) for place in range(*word.span())]
    if not free or _SCRIPT_WITHOUT_KEYS.search(text):
        ending = _ENDING.search(text)
        return ending.start() if ending else len(text), f"({sign}{letter.upper()})"
    same = (place for place in free if text[place].casefold() == letter.casefold())
    return next(same, free[0]), sign


def _is_key(match: regex.Match[str], is_word: Callable[[str], bool]) -> bool:
    """R&D, user_name and _private are not keys."""
    before, after = match["before"], match["after"]
    if match["sign"] == "&":
        return not (before.isupper() and after[0].isupper())
    if not before:
        return after.istitle() or not after.isascii() or (match.start() > 0 and is_word(after))
    if is_word(before + after):
        is_identifier = before.islower() and min(len(before), len(after)) > 2
        return not (is_identifier and is_word(before) and is_word(after))
    return not (before + after).isascii() and not (is_word(before) and is_word(after))
