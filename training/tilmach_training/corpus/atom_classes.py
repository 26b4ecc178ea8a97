"""Finds the source's atoms in the target, so that training can learn classes in their place."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import regex

from tilmach_common.text.language import Language
from tilmach_common.text.words import Word
from tilmach_common.text.writing import MARKED_SUFFIX
from tilmach_common.v1.common_pb2 import ATOM_CLASS_CODE, ATOM_CLASS_NAME, TOKEN_KIND_PROTECTED

_LEAST_USES = 3
_MOST_COPIED = 0.3  # of an atom's uses, for it to count as a word that is translated
_LONGEST_WORD = 20
_RUNS_ON = regex.compile(r"[\p{Latin}\d]")


def target_words(text: str, atoms: Sequence[Word], language: Language) -> Iterator[str | Word]:
    """A translation's words, among which each atom that it copies is that atom."""
    found: list[tuple[int, Word]] = []
    taken = [False] * len(text)
    for atom in sorted(atoms, key=lambda atom: -len(atom.surface)):
        size = len(atom.surface)
        start = next(
            (at for at in _places(atom.surface, text) if not any(taken[at : at + size])), None
        )
        if start is not None:
            taken[start : start + size] = [True] * size
            found.append((start, atom))
    done = 0
    for start, atom in sorted(found):
        yield from language.target_words(text[done:start])
        yield atom
        done = start + len(atom.surface)
        suffix = MARKED_SUFFIX.match(text, done) if language.spaced else None
        if suffix and not any(taken[done : suffix.end()]):
            yield suffix[0]
            done = suffix.end()
    yield from language.target_words(text[done:])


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


def _places(atom: str, text: str) -> Iterator[int]:
    """Where the atom stands by itself, and not inside a longer number or word."""
    start = text.find(atom)
    while start >= 0:
        end = start + len(atom)
        before = start > 0 and _RUNS_ON.match(text[start - 1]) and _RUNS_ON.match(atom[0])
        if not before and not (_RUNS_ON.match(text, end) and _RUNS_ON.match(atom[-1])):
            yield start
        start = text.find(atom, start + 1)
