"""How a model's target language writes quotation marks and brackets, and which words it has."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from tilmach_common.model.storage import map_arrays
from tilmach_common.model.vocabulary import UNKNOWN, Vocabulary
from tilmach_common.text.language import Language
from tilmach_common.text.paired_marks import BRACKET_MARKS, CLOSING_MARKS

# Of the n-gram model that the systems share, which has seen all of the corpus's target side.
FILES = ("decoder/language_model/vocabulary.json", "decoder/language_model/unigrams.npy")

# Outer and inner quotation marks. Where the corpus has none, the language's usual ones serve.
_STYLES = ("“”‘’", "«»‹›", "„“‚‘", "「」『』", "\"\"''")
_USUAL = {"de": 2, "fr": 1, "kk": 1, "mn": 1, "ru": 1, "ug": 1, "ja": 3, "zh-Hant": 3}
_FULL_WIDTH = str.maketrans("()", "（）")
_HALF_WIDTH = str.maketrans("（）【】［］〔〕", "()[][][]")


@dataclass(frozen=True)
class TargetStyle:
    """The target's conventions, as its corpus shows them."""

    quotes: str = _STYLES[0]
    spaced: bool = True
    words: Collection[str] = ()  # folded

    @classmethod
    def load(cls, model: Path, language: Language) -> Self:
        vocabulary = Vocabulary.load(model / FILES[0])
        unigrams = map_arrays((model / FILES[1]).parent, ["unigrams"])["unigrams"]
        log_probabilities = unigrams[:, 2].view(np.float32)

        def frequency(style: str) -> float:
            ids = vocabulary.ids(style[:2])
            return -np.inf if UNKNOWN in ids else float(log_probabilities[ids].min())

        usual = _STYLES[_USUAL.get(language.tag, 0)]
        # Straight quotes in Chinese are a typist's shortcut, however common they are.
        styles = _STYLES if language.spaced else _STYLES[:-1]
        words = frozenset(map(language.fold, vocabulary.tokens)) if language.spaced else ()
        return cls(max((usual, *styles), key=frequency), language.spaced, words)

    def paired(self, mark: str, *, opens: bool, depth: int) -> str:
        """One end of a pair, inside `depth` pairs of quotation marks."""
        if mark in BRACKET_MARKS:
            return mark.translate(_HALF_WIDTH if self.spaced else _FULL_WIDTH)
        return self.quotes[2 * (depth % 2) + (0 if opens else 1)]

    def unpaired(self, mark: str) -> str:
        """A mark whose partner, if it has one, is on another line."""
        if mark in BRACKET_MARKS or mark.isascii():
            return mark
        return self.paired(mark, opens=mark not in CLOSING_MARKS, depth=0)
