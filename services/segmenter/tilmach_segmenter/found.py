"""What is found for a word beyond the corpus."""

from collections.abc import Sequence
from typing import NamedTuple

from tilmach_common.text.inflection.grammar import Reading
from tilmach_common.v1.common_pb2 import Sense
from tilmach_segmenter.views import AnalysedWord


class Found(NamedTuple):
    """A word's analysis, which may be a new one, and what may translate it."""

    analysis: AnalysedWord
    senses: Sequence[Sense] = ()
    transcription: str = ""


def recut(word: str, reading: Reading) -> AnalysedWord:
    """The pieces of a strange word would be translated as other words, so its base is one piece."""
    morphs = reading.base, *reading.suffixes
    return AnalysedWord((word,), reading.base, morphs, morphs, unknown=True)
