"""Finds what looks like an atom, but is translated by the corpus."""

from collections import Counter
from collections.abc import Iterable, Sequence

import regex

from tilmach_common.text.words import Word
from tilmach_common.v1.common_pb2 import ATOM_CLASS_CODE, ATOM_CLASS_NAME, TOKEN_KIND_PROTECTED

_LEAST_USES = 3
_MOST_COPIED = 0.3  # of an atom's uses, for it to count as a word that is translated
_LONGEST_WORD = 20


def translated_atoms(pairs: Iterable[tuple[Sequence[Word], str]]) -> list[str]:
    """What looks like an atom, but the corpus seldom copies: 3D in Turkish, or Google in Chinese.

    Numbers and placeholders are never among them, and neither is a file name or a path.
    """
    uses, copies = Counter[str](), Counter[str]()
    for words, target in pairs:
        for word in words:
            is_symbol = word.kind == TOKEN_KIND_PROTECTED and not word.atom_class
            if is_symbol or word.atom_class in (ATOM_CLASS_CODE, ATOM_CLASS_NAME):
                key = word.surface.casefold()
                uses[key] += 1
                copies[key] += key in target.casefold()
    return sorted(
        key
        for key, count in uses.items()
        if count >= _LEAST_USES
        and copies[key] <= _MOST_COPIED * count
        and len(key) <= _LONGEST_WORD
        and not regex.search(r"[ \\]|\.\w\w", key)
    )
