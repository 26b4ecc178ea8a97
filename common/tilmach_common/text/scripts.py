"""Tells which writing system a text uses."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

# Japanese mixes scripts, but a few foreign names do not make Latin a script of Uyghur.
_LEAST_SHARE = 0.15
_SAMPLED_TEXTS = 500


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


def sampled_scripts(texts: Sequence[str], characters: int = 10_000) -> list[str]:
    """The main scripts of the letters of many texts, by the first `characters` of some of them."""
    sample = texts[:: max(1, len(texts) // _SAMPLED_TEXTS)]
    return main_scripts(letter for text in sample for letter in text[:characters])
