"""Converts a line between the order in which it is typed and the order in which it is seen."""

import unicodedata
from collections import Counter

from bidi import get_display

# Digits are ordered differently after an Arabic letter, and a line may start in mid-sentence.
ARABIC_LETTER_MARK = "\u061c"


def runs_right_to_left(counts: Counter[str]) -> bool:
    """Whether most letters do, in a text with these counts of characters."""
    kinds = Counter[str]()
    for character, count in counts.items():
        kinds[unicodedata.bidirectional(character)] += count
    return kinds["R"] + kinds["AL"] > kinds["L"]


def reordered(line: str, *, is_right_to_left: bool) -> str:
    """Typed order to left-to-right order, and back again: the one algorithm does both.

    "5 MB" and "MB 5" look alike in a right-to-left line, and both come back as the second.
    """
    if not is_right_to_left:
        return line
    shown: str = get_display(ARABIC_LETTER_MARK + line, base_dir="R")
    return shown.replace(ARABIC_LETTER_MARK, "")
