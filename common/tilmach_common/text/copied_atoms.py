"""Finds the source's atoms in the target, so that classes can be learnt in their place."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

import regex

from tilmach_common.text.codes import find_codes
from tilmach_common.text.language import Language
from tilmach_common.text.words import Word
from tilmach_common.text.writing import MARKED_SUFFIX
from tilmach_common.v1.common_pb2 import (
    ATOM_CLASS_CODE,
    ATOM_CLASS_NUMBER,
    TOKEN_KIND_PROTECTED,
    TOKEN_KIND_SUFFIX,
    SourceToken,
)

Atom = TypeVar("Atom", Word, SourceToken)

_RUNS_ON = regex.compile(r"[\p{Latin}\d]")


def target_words(
    text: str, atoms: Sequence[Atom], language: Language, *, as_written: bool = False
) -> Iterator[str | Atom]:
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
    words: list[Word] = []
    copies: dict[int, Atom] = {}  # by their places among the words
    done = 0
    for start, atom in sorted(found, key=lambda place: place[0]):
        words += _words_between(text, done, start, language)
        copies[len(words)], done = atom, start + len(atom.surface)
        words.append(Word(TOKEN_KIND_PROTECTED, atom.surface, start, done))
        suffix = MARKED_SUFFIX.match(text, done) if language.spaced else None
        if suffix and not any(taken[done : suffix.end()]):
            words.append(Word(TOKEN_KIND_SUFFIX, suffix[0], *suffix.span()))
            done = suffix.end()
    words += _words_between(text, done, len(text), language)
    for place, mark in enumerate(language.spacing_marks(text, words)):
        if mark:
            yield mark
        word = words[place].surface
        yield copies.get(place) or (word if as_written else language.true_form(word))


def _words_between(text: str, start: int, end: int, language: Language) -> Iterator[Word]:
    for word in language.written_words(text[start:end]):
        yield word._replace(start=start + word.start, end=start + word.end)


def with_atoms_restored(text: str, atoms: Sequence[Atom]) -> str:
    """Writes a source's numbers and codes in place of those that its translation respells.

    A translator may write 2.5 for 2,5, or SUM(A1) for TOPLA(A1). What the pair teaches of the words
    around them holds for any atom.
    """
    for atom_class in (ATOM_CLASS_CODE, ATOM_CLASS_NUMBER):
        own = [atom.surface for atom in atoms if atom.atom_class == atom_class]
        lost = [surface for surface in own if next(_places(surface, text), None) is None]
        if not lost:
            continue
        others = [
            code
            for code in find_codes(text, lambda _: False)
            if code.atom_class == atom_class
            and not any(
                text[code.start : code.end] in atom.surface
                for atom in atoms
                if atom.surface not in lost
            )
        ]
        if len(others) == len(lost):
            for code, surface in reversed(list(zip(others, lost, strict=True))):
                before = text[: code.start].removesuffix(surface[0] if surface[0] == "=" else "")
                text = before + surface + text[code.end :]
    return text


def _places(atom: str, text: str) -> Iterator[int]:
    """Where the atom stands by itself, and not inside a longer number or word."""
    start = text.find(atom)
    while start >= 0:
        end = start + len(atom)
        before = start > 0 and _RUNS_ON.match(text[start - 1]) and _RUNS_ON.match(atom[0])
        if not before and not (_RUNS_ON.match(text, end) and _RUNS_ON.match(atom[-1])):
            yield start
        start = text.find(atom, start + 1)
