"""The granularities: how each one writes an analysed word."""

from collections.abc import Callable
from typing import NamedTuple

from tilmach_common.model.system import CHARACTER, MORPHEME, STEM, SUBWORD, WORD
from tilmach_segmenter.morphology_file import Analysis


class AnalysedWord(NamedTuple):
    """A word in the forms from which each granularity is written."""

    whole: Analysis  # one token, except that a foreign name stays apart from its suffixes
    stem: str
    morphs: Analysis
    subwords: Analysis  # as the unsupervised analyser cuts it
    stand_in: "AnalysedWord | None" = None  # a word of the corpus, if this is not one
    unknown: bool = False  # whether the corpus lacks it and its other forms
    copied: bool = False  # whether it is too strange to be guessed from its parts


# The first of a word's tokens has the word's kind, and the others are suffixes.
GRANULARITIES: dict[str, Callable[[AnalysedWord], Analysis]] = {
    WORD: lambda word: word.whole,
    STEM: lambda word: (word.stem,),
    MORPHEME: lambda word: word.morphs,
    SUBWORD: lambda word: word.subwords,  # differs from those only in a model with gold morphology
    CHARACTER: lambda word: word.morphs,  # of Chinese, whose morphs they are
}
