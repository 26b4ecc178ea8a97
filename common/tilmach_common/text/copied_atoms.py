"""Finds the source's atoms in the target, so that classes can be learnt in their place."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

import regex

from tilmach_common.text.language import Language
from tilmach_common.text.words import Word
from tilmach_common.text.writing import MARKED_SUFFIX
from tilmach_common.v1.common_pb2 import SourceToken

Atom = TypeVar("Atom", Word, SourceToken)

_RUNS_ON = regex.compile(r"[\p{Latin}\d]")


def target_words(text: str, atoms: Sequence[Atom], language: Language) -> Iterator[str | Atom]:
    """A translation's words, among which each atom that it copies is that atom."""
    found: list[tuple[int, Atom]] = []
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
    for start, atom in sorted(found, key=lambda place: place[0]):
        yield from language.target_words(text[done:start])
        yield atom
        done = start + len(atom.surface)
        suffix = MARKED_SUFFIX.match(text, done) if language.spaced else None
        if suffix and not any(taken[done : suffix.end()]):
            yield suffix[0]
            done = suffix.end()
    yield from language.target_words(text[done:])


def _places(atom: str, text: str) -> Iterator[int]:
    """Where the atom stands by itself, and not inside a longer number or word."""
    start = text.find(atom)
    while start >= 0:
        end = start + len(atom)
        before = start > 0 and _RUNS_ON.match(text[start - 1]) and _RUNS_ON.match(atom[0])
        if not before and not (_RUNS_ON.match(text, end) and _RUNS_ON.match(atom[-1])):
            yield start
        start = text.find(atom, start + 1)
