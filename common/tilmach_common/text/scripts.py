"""Tells which writing system a text uses."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

# Japanese mixes scripts, but a few foreign names do not make Latin a script of Uyghur.
_LEAST_SHARE = 0.15


@lru_cache(maxsize=1 << 16)
def script_of(word: str) -> str:
    """The script of the first letter, as Unicode names it (ARABIC, CJK); empty if there is none."""
    letter = next(filter(str.isalpha, word), None)
    return unicodedata.name(letter, "CJK").split()[0] if letter else ""


def main_scripts(words: Iterable[str]) -> list[str]:
    """The scripts in which a fair share of the words are written, commonest first."""
    counts = Counter(filter(None, map(script_of, words)))
    least = _LEAST_SHARE * counts.total()
    return [script for script, count in counts.most_common() if count >= least]
