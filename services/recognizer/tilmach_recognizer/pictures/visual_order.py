"""Converts a line between the order in which it is typed and the order in which it is seen."""

import unicodedata
from collections import Counter

from bidi import get_display

# Digits are ordered differently after an Arabic letter, and a line may start in mid-sentence.
ARABIC_LETTER_MARK = "\u061c"


def runs_right_to_left(counts: Counter[str]) -> bool:
    """Whether most letters do, in a text with these counts of characters."""
    letters = {character: count for character, count in counts.items() if character.isalpha()}
    return 2 * sum(n for c, n in letters.items() if _is_right_to_left(c)) > sum(letters.values())


def reordered(line: str, *, is_right_to_left: bool) -> str:
    """Typed order to left-to-right order, and back again: the one algorithm does both.

    "5 MB" and "MB 5" look alike in a right-to-left line, and both come back as the second.
    """
    if not is_right_to_left:
        return line
    shown: str = get_display(ARABIC_LETTER_MARK + line, base_dir="R")
    return shown.replace(ARABIC_LETTER_MARK, "")


def as_typed(seen: str, *, is_right_to_left: bool) -> str:
    """A right-to-left page may have lines of another language, whose stops are at their right."""
    is_foreign = seen[:1].isalpha() and not any(map(_is_right_to_left, seen))
    return reordered(seen, is_right_to_left=is_right_to_left and not is_foreign)


def _is_right_to_left(character: str) -> bool:
    return unicodedata.bidirectional(character) in ("R", "AL")
