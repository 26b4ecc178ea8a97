"""The granularities: how each one writes an analysed word."""

from collections.abc import Callable
from typing import NamedTuple

from tilmach_segmenter.morphology_file import Analysis


class AnalysedWord(NamedTuple):
    whole: Analysis  # one token, except that a foreign name stays apart from its suffixes
    morphs: Analysis
    is_name: bool = False  # in a foreign script, with a capital or a suffix


# The first of a word's tokens has the word's kind, and the others are suffixes.
GRANULARITIES: dict[str, Callable[[AnalysedWord], Analysis]] = {
    "word": lambda word: word.whole,
    "stem": lambda word: word.morphs[:1],
    "morpheme": lambda word: word.morphs,
}
