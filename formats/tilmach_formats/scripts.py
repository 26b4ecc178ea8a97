"""What the look of a document depends on: a language's script, its region and its direction."""

from functools import cache

import regex

RIGHT_TO_LEFT_LETTER = r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]"
RIGHT_TO_LEFT_LETTERS = regex.compile(f"{RIGHT_TO_LEFT_LETTER}+")
LEFT_TO_RIGHT_LETTERS = regex.compile(r"\p{Bidi_Class=L}+")
MIRRORED = {"left": "right", "right": "left"}

_RIGHT_TO_LEFT_SCRIPTS = frozenset(("Adlm", "Arab", "Hebr", "Nkoo", "Rohg", "Syrc", "Thaa"))


@cache
def _likely_subtags(tag: str) -> list[str]:
    """The language, script and region, of which the last two are empty if they are unknown."""
    from babel.core import get_global

    likely: str = get_global("likely_subtags").get(tag.replace("-", "_"), f"{tag}__")
    return likely.split("_")[:3]


def script_of(tag: str) -> str:
    """The usual script of a canonical tag, such as Arab for ug."""
    return _likely_subtags(tag)[1]


def locale_of(tag: str) -> str:
    """A canonical tag with its usual region, as Office names languages: zh-TW for zh-Hant."""
    language, _, region = _likely_subtags(tag)
    return f"{language}-{region}" if region.isalpha() else language


def is_right_to_left(tag: str) -> bool:
    return script_of(tag) in _RIGHT_TO_LEFT_SCRIPTS


def has_right_to_left(text: str) -> bool:
    return not text.isascii() and RIGHT_TO_LEFT_LETTERS.search(text) is not None


def is_mostly_right_to_left(text: str) -> bool:
    """A quarter of the letters is enough, since such text often quotes Latin names."""
    right = sum(map(len, RIGHT_TO_LEFT_LETTERS.findall(text)))
    return right > 0 and 3 * right >= sum(map(len, LEFT_TO_RIGHT_LETTERS.findall(text)))


def is_only_numbers(text: str) -> bool:
    """Such as -3.5% or +86 991, whose parts a right-to-left paragraph would show reversed."""
    return any(map(str.isdigit, text)) and not any(map(str.isalpha, text))
