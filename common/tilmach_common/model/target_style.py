"""How a model's target language writes quotation marks and brackets, and which words it has."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from tilmach_common.model.manifest import Manifest
from tilmach_common.model.storage import map_arrays, read_typed, write_json
from tilmach_common.model.system import PHRASE_BASED
from tilmach_common.model.vocabulary import UNKNOWN, Vocabulary
from tilmach_common.text.language import Language
from tilmach_common.text.languages import get_language
from tilmach_common.text.paired_marks import BRACKET_MARKS, CLOSING_MARKS

FOLDER = "content/style"  # within a model
_FILE = "style.json"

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
    unwritten: str = ""  # the source's quotation marks that its translations do without

    @classmethod
    def of(cls, vocabulary: Vocabulary, counts: NDArray[np.number], language: Language) -> Self:
        """`counts` says how often the corpus's target side has each token."""

        def uses(marks: str) -> float:
            ids = vocabulary.ids(marks[:2])
            return 0 if UNKNOWN in ids else float(counts[ids].min())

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
        """If a model stores none, its phrase tables still hold the whole target side."""
        manifest = Manifest.load(model)
        if manifest.verified(model, FOLDER):
            return cls.load(model / FOLDER)
        language = get_language(manifest.target_language)
        if not (systems := manifest.of_engine(PHRASE_BASED)):
            return cls.of(Vocabulary(), np.zeros(0), language)
        path = "decoder/language_model/vocabulary.json"
        table = f"decoder/{systems[0].name}/phrase_table"
        Manifest.load(model, path, f"{table}/words.npy")
        vocabulary, text = (
            Vocabulary.load(model / path),
            map_arrays(model / table, ["words"])["words"],
        )
        return cls.of(vocabulary, np.bincount(text, minlength=len(vocabulary)), language)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(*read_typed(folder / _FILE, tuple[str, bool, frozenset[str], str]))

    def save(self, folder: Path) -> None:
        fields = self.quotes, self.full_width, sorted(self.words), self.unwritten
        write_json(folder / _FILE, fields, indent=0)

    def paired(self, mark: str, *, opens: bool, depth: int) -> str:
        """One end of a pair, inside `depth` pairs of quotation marks."""
        if mark in BRACKET_MARKS:
            return mark.translate(_FULL_WIDTH if self.full_width else _HALF_WIDTH)
        return self.quotes[2 * (depth % 2) + (0 if opens else 1)]

    def unpaired(self, mark: str) -> str:
        """A mark whose partner, if it has one, is on another line."""
        if mark in BRACKET_MARKS or mark.isascii():
            return mark
        return self.quotes[mark in CLOSING_MARKS]
