"""Describes a sentence and the target vocabulary to the search, for its bans and features."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

import tilmach_native as native
from tilmach_common.codec.morphs import NEGATING, is_suffix
from tilmach_common.text import restrictions
from tilmach_common.text.language import Language
from tilmach_common.text.negation import Negation
from tilmach_common.v1.common_pb2 import SourceToken

Flags = NDArray[np.uint8]

_SHIFT = int(native.WordFlag.FIRST_FREE)  # moves our restrictions past the search's own flags


def word_flagger(language: Language, negation: Negation) -> Callable[[str], int]:
    def flags_of(word: str) -> int:
        if word.startswith(" "):
            return int(native.WordFlag.ATOM_CLASS)
        flags = _SHIFT * int(
            restrictions.restriction_of(word.removesuffix(NEGATING), language.scripts)
        )
        if word.endswith(NEGATING) or (
            not is_suffix(word) and negation.negates(language.fold(word))
        ):
            flags |= int(native.WordFlag.NEGATION)
        if not any(map(str.isalnum, word)):
            flags |= int(native.WordFlag.PUNCTUATION)
        return flags

    return flags_of


def source_content(tokens: Sequence[SourceToken]) -> list[native.SourceContent]:
    marks = restrictions.banned_marks(tokens)
    return [
        native.SourceContent(
            token.importance,
            token.fertility,
            token.negates,
            _SHIFT * (marks | restrictions.banned_words(token)),
        )
        for token in tokens
    ]
