"""Tells in which direction a text runs."""

import regex

RIGHT_TO_LEFT_LETTER = r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]"
RIGHT_TO_LEFT_LETTERS = regex.compile(f"{RIGHT_TO_LEFT_LETTER}+")
LEFT_TO_RIGHT_LETTERS = regex.compile(r"\p{Bidi_Class=L}+")
MIRRORED = {"left": "right", "right": "left"}


def has_right_to_left(text: str) -> bool:
    return not text.isascii() and RIGHT_TO_LEFT_LETTERS.search(text) is not None


def is_mostly_right_to_left(text: str) -> bool:
    """A quarter of the letters is enough, since such text often quotes Latin names."""
    right = sum(map(len, RIGHT_TO_LEFT_LETTERS.findall(text)))
    return right > 0 and 3 * right >= sum(map(len, LEFT_TO_RIGHT_LETTERS.findall(text)))


def is_only_numbers(text: str) -> bool:
    """Such as -3.5% or +86 991, whose parts a right-to-left paragraph would show reversed."""
    return any(map(str.isdigit, text)) and not any(map(str.isalpha, text))
