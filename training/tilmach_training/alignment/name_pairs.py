"""Finds the pairs in which one word spells the other's sounds, and aligns their letters.

A mixture of a model of units and a model of unrelated letters is fitted by expectation maximisation
(Sajjad, Fraser and Schmid 2012), so no list of names is needed to start from.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, product

import numpy as np
from numpy.typing import NDArray

from tilmach_common.ngram.trie import pack, unpack
from tilmach_common.text.language import Language
from tilmach_common.text.scripts import script_of
from tilmach_segmenter.transcription import (
    LONGEST_CHUNK,
    LONGEST_NAME,
    SHORTEST_NAME,
    romanised,
    unit_of,
)

Vector = NDArray[np.float64]
Shape = tuple[int, int]  # a count of source letters, and one of target letters

_TO_SYLLABLES = [*((size, 1) for size in range(1, LONGEST_CHUNK + 1)), (1, 2)]
_TO_LETTERS = [(1, 1), (2, 1), (3, 1), (1, 2), (1, 3)]
_MOST_SYLLABLES = 8
_ITERATIONS = 8
_DISCOUNT = 2.5  # of a unit's count, or else a word and its relatives would explain themselves
_UNSEEN = 0.01  # the share of units that are as likely as their letters


@dataclass(frozen=True)
class _Group:
    """Pairs of the same two lengths, whose lattices are searched together."""

    members: list[int]
    size: Shape
    # For each shape, the unit at each [source position, target position, pair].
    units: dict[Shape, NDArray[np.int32]]

    @cached_property
    def edges(self) -> list[tuple[Shape, Shape, NDArray[np.int32]]]:
        """Each one's start, end and units, by its start. Those on no path are left out."""
        reached, edges = {(0, 0)}, []
        for i, j in product(*map(range, self.size)):
            for (a, b), units in self.units.items() if (i, j) in reached else ():
                if i + a <= self.size[0] and j + b <= self.size[1]:
                    reached.add((i + a, j + b))
                    edges.append(((i, j), (i + a, j + b), units[i, j]))
        useful = {self.size}
        for start, end, _ in reversed(edges):
            if end in useful:
                useful.add(start)
        return [edge for edge in edges if edge[1] in useful]

    def table(self, corner: Shape) -> Vector:
        values = np.zeros((self.size[0] + 1, self.size[1] + 1, len(self.members)))
        values[corner] = 1
        return values

    def forward(self, p: Vector) -> Vector:
        alpha = self.table((0, 0))
        for start, end, units in self.edges:
            alpha[end] += alpha[start] * p[units]
        return alpha

    def add_counts(self, p: Vector, alpha: Vector, scales: Vector, counts: Vector) -> None:
        beta = self.table(self.size) * scales
        for start, end, units in reversed(self.edges):
            rest = beta[end] * p[units]
            beta[start] += rest
            np.add.at(counts, units, alpha[start] * rest)

    def best_starts(self, p: Vector) -> NDArray[np.intp]:
        """For each [source position, target position, pair], where its best last unit starts."""
        best = self.table((0, 0))
        starts = np.zeros((*best.shape, 2), np.intp)
        for start, end, units in self.edges:
            score = best[start] * p[units]
            starts[end][score > best[end]] = start
            best[end] = np.maximum(best[end], score)
        return starts


def possible_name(word: str, tokens: Sequence[str], source: Language) -> tuple[str, str] | None:
    """A folded word and its translation as `align_names` takes them, if each may be one name."""
    translation = "".join(tokens).lower()
    is_one_word = len(tokens) == 1 or len(tokens) == len(translation) <= _MOST_SYLLABLES
    if not (is_one_word and word.isalpha() and translation.isalpha()):
        return None
    if script_of(word) == script_of(translation) or len(translation) > LONGEST_NAME:
        return None
    letters = romanised(word, source)
    return (letters, translation) if SHORTEST_NAME <= len(letters) <= LONGEST_NAME else None


def align_names(pairs: Sequence[tuple[str, str]], *, syllabic: bool) -> dict[int, list[str]]:
    """The units of each pair that is a name, by the pair's index. The sources are romanised."""
    if not pairs:
        return {}
    of_source, of_target = letters = list(map(_letter_probabilities, zip(*pairs, strict=True)))
    groups, base = _lattices(pairs, _TO_SYLLABLES if syllabic else _TO_LETTERS, letters)
    unrelated = np.array([_product(s, of_source) * _product(t, of_target) for s, t in pairs])
    p, share, is_name = base / base.sum(), 0.5, np.zeros(len(pairs))
    for iteration in range(_ITERATIONS):
        counts = np.zeros(len(p))
        for group in groups:
            alpha = group.forward(p)
            related = share * alpha[group.size]
            # At first the units know nothing, so every pair counts.
            rival = (1 - share) * unrelated[group.members] if iteration > 1 else 1e-300
            is_name[group.members] = related / (related + rival)
            group.add_counts(p, alpha, share / (related + rival), counts)
        share = float(np.clip(is_name.mean(), 0.01, 0.9))
        kept = np.maximum(counts - _DISCOUNT, 0) if iteration else counts
        p = kept / max(1, counts.sum()) + _UNSEEN * base
    found = is_name > 0.9
    return {
        index: units for group in groups for index, units in _best_units(group, p, pairs, found)
    }


def _best_units(
    group: _Group, p: Vector, pairs: Sequence[tuple[str, str]], wanted: NDArray[np.bool_]
) -> Iterator[tuple[int, list[str]]]:
    starts = group.best_starts(p)
    for column, index in enumerate(group.members):
        if wanted[index]:
            (source, target), (i, j), units = pairs[index], group.size, []
            while i:
                a, b = starts[i, j, column].tolist()
                units.append(unit_of(source[a:i], target[b:j]))
                i, j = a, b
            yield index, units[::-1]


def _lattices(
    pairs: Sequence[tuple[str, str]], shapes: Sequence[Shape], letters: Sequence[dict[str, float]]
) -> tuple[list[_Group], Vector]:
    """Also returns the probability of each unit's letters, if they were unrelated."""
    by_size: dict[Shape, list[int]] = defaultdict(list)
    for index, (source, target) in enumerate(pairs):
        by_size[len(source), len(target)].append(index)
    chunks, keys = [defaultdict[str, int](count(1).__next__) for _ in range(2)], {}
    for size, members in by_size.items():
        sources, targets = (
            {
                length: _chunks([pairs[index][side] for index in members], length, chunks[side])
                for length in sorted({shape[side] for shape in shapes})
                if length <= size[side]
            }
            for side in (0, 1)
        )
        keys[size] = {
            (a, b): pack(sources[a][:, None], targets[b][None])
            for a, b in shapes
            if a in sources and b in targets
        }
    every = np.sort(np.concatenate([k.ravel() for own in keys.values() for k in own.values()]))
    units = every[np.diff(every, prepend=np.uint64(0)) > 0]
    groups = [
        _Group(
            members,
            size,
            {shape: units.searchsorted(own).astype(np.int32) for shape, own in keys[size].items()},
        )
        for size, members in by_size.items()
    ]
    base = np.ones(len(units))
    for own, of_letters, numbers in zip(chunks, letters, unpack(units), strict=True):
        base *= np.array([_product(chunk, of_letters) for chunk in ("", *own)])[numbers]
    return groups, base


def _chunks(words: Sequence[str], length: int, numbers: dict[str, int]) -> NDArray[np.uint32]:
    """The number of the run of letters at each [position, word]."""
    starts = range(len(words[0]) - length + 1)
    rows = [[numbers[word[i : i + length]] for word in words] for i in starts]
    return np.array(rows, np.uint32)


def _letter_probabilities(words: Sequence[str]) -> dict[str, float]:
    counts = Counter("".join(words))
    total = counts.total()
    return {letter: uses / total for letter, uses in counts.items()}


def _product(word: str, probabilities: dict[str, float]) -> float:
    return math.prod(map(probabilities.__getitem__, word))
