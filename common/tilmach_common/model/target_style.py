"""How a model's target language writes quotation marks and brackets, and which words it has."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from tilmach_common.model.manifest import Manifest
from tilmach_common.model.storage import map_arrays
from tilmach_common.model.system import PHRASE_BASED
from tilmach_common.model.vocabulary import UNKNOWN, Ids, Vocabulary
from tilmach_common.text.language import Language
from tilmach_common.text.languages import get_language
from tilmach_common.text.paired_marks import BRACKET_MARKS, CLOSING_MARKS

# Outer and inner quotation marks. Where the corpus has none, the language's usual ones serve.
_STYLES = ("“”‘’", "«»‹›", "„“‚‘", "「」『』", "\"\"''")
_USUAL = {"de": 2, "fr": 1, "kk": 1, "mn": 1, "ru": 1, "ug": 1, "ja": 3, "zh-Hant": 3}
_FULL_WIDTH = str.maketrans("()", "（）")
_HALF_WIDTH = str.maketrans("（）【】［］〔〕", "()[][][]")


@dataclass(frozen=True)
class TargetStyle:
    """The target's conventions, as its corpus shows them."""

    quotes: str = _STYLES[0]
    full_width: bool = False  # whether its parentheses are
    words: Collection[str] = ()  # folded

    @classmethod
    def of(cls, vocabulary: Vocabulary, text: Ids, language: Language) -> Self:
        """`text` is the corpus's target side."""
        counts = np.bincount(text, minlength=len(vocabulary))
        counts[UNKNOWN] = 0

        def uses(marks: str) -> int:
            return int(counts[vocabulary.ids(marks[:2])].min())

        usual = _STYLES[_USUAL.get(language.tag, 0)]
        # Straight quotes in Chinese are a typist's shortcut, however common they are.
        styles = _STYLES if language.spaced else _STYLES[:-1]
        return cls(
            quotes=max((usual, *styles), key=uses),
            full_width=not language.spaced and uses("（）") >= uses("()"),
            words=frozenset(map(language.fold, vocabulary.tokens)) if language.spaced else (),
        )

    @classmethod
    def of_model(cls, model: Path) -> Self:
        """Every phrase table holds the whole target side, in the n-gram model's numbers."""
        manifest = Manifest.load(model)
        language = get_language(manifest.target_language)
        if not (systems := manifest.of_engine(PHRASE_BASED)):
            return cls.of(Vocabulary(), np.zeros(0, np.uint32), language)
        vocabulary = "decoder/language_model/vocabulary.json"
        table = f"decoder/{systems[0].name}/phrase_table"
        Manifest.load(model, vocabulary, f"{table}/words.npy")
        return cls.of(
            Vocabulary.load(model / vocabulary),
            map_arrays(model / table, ["words"])["words"],
            language,
        )

    def paired(self, mark: str, *, opens: bool, depth: int) -> str:
        """One end of a pair, inside `depth` pairs of quotation marks."""
        if mark in BRACKET_MARKS:
            return mark.translate(_FULL_WIDTH if self.full_width else _HALF_WIDTH)
        return self.quotes[2 * (depth % 2) + (0 if opens else 1)]

    def unpaired(self, mark: str) -> str:
        """A mark whose partner, if it has one, is on another line."""
        if mark in BRACKET_MARKS or mark.isascii():
            return mark
        return self.paired(mark, opens=mark not in CLOSING_MARKS, depth=0)
