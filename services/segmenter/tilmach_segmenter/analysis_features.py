"""The evidence for and against one analysis of a word."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate
from typing import Any, Generic, TypeVar

from tilmach_common.text.language import Language
from tilmach_segmenter.morph_alignment import shared_prefix
from tilmach_segmenter.morphology_file import Analysis
from tilmach_segmenter.morphotactics import Segmentation, stem_change

Summary = TypeVar("Summary")

_NEIGHBOURS = 2  # on each side, in alphabetical order
_LAST_LETTER = "\U0010ffff"


class Evidence:
    """The gold analyses and the corpus's words, as the features look them up."""

    def __init__(
        self, gold: Iterable[Segmentation], corpus_words: Iterable[str], language: Language
    ) -> None:
        self.language = language
        self.gold = sorted(("".join(each.pieces), each) for each in gold)
        self.bases = Counter(base for _, each in self.gold for base in _bases(each.morphs))
        self.words = frozenset({*corpus_words, *(word for word, _ in self.gold)})
        self._sorted_words = sorted(self.words)

    def words_beginning(self, prefix: str) -> int:
        words = self._sorted_words
        return bisect_left(words, prefix + _LAST_LETTER) - bisect_left(words, prefix)


class WordFeatures(Generic[Summary]):
    """Made for one word. Its own gold analyses are no evidence: a new word would have none.

    Analyses share most of their parts, so each part's features are made and summarised once.
    """

    def __init__(
        self, word: str, evidence: Evidence, summarise: Callable[[Iterator[str]], Summary]
    ) -> None:
        self._word = word
        self._evidence = evidence
        self._summarise = summarise
        self._summaries: dict[tuple[Any, ...], Summary] = {}
        gold = evidence.gold
        first, last = bisect_left(gold, (word,)), bisect_left(gold, (word + "\0",))
        self._own = Counter(base for _, each in gold[first:last] for base in _bases(each.morphs))
        near = (*gold[max(0, first - _NEIGHBOURS) : first], *gold[last : last + _NEIGHBOURS])
        self._neighbours = [(shared_prefix(word, other), each) for other, each in near]
        self._neighbours.sort(key=lambda pair: -pair[0])

    def of(self, candidate: Segmentation) -> list[Summary]:
        pieces, morphs = candidate
        ends = tuple(accumulate(map(len, pieces)))
        parts: list[tuple[Any, ...]] = [
            (self._of_cut, ends[0]),
            (self._of_stem, pieces[0], morphs[0]),
            (self._of_joint, pieces[0], morphs[0], pieces[1:2] + morphs[1:2]),
            (self._of_suffixes, ends, morphs[1:]),
            (self._of_bases, tuple(map(self._seen, _bases(morphs)))[1:]),
            (self._of_cuts_against_neighbours, ends),
        ]
        summaries = self._summaries
        for part in parts:
            if part not in summaries:
                summaries[part] = self._summarise(part[0](*part[1:]))
        return [summaries[part] for part in parts]

    def _seen(self, base: Analysis) -> int:
        count = self._evidence.bases.get(base)
        return _bucket(count - self._own[base]) if count else 0

    def _of_cut(self, end: int) -> Iterator[str]:
        """About where the stem ends, whatever its form and suffixes."""
        word, evidence = self._word, self._evidence
        left, right, whole = f" {word[:end]}", f"{word[end:]} ", end == len(word)
        family = evidence.words_beginning(word[:end])
        branches = _bucket(family - evidence.words_beginning(word[: end + 1]))
        yield f"length {min(end, 12)} {whole}"
        yield f"word {not whole and word[:end] in evidence.words} {min(end, 6)}"
        yield f"family {_bucket(family)} {branches} {whole}"
        yield f"branches {branches} {min(end, 7)} {whole}"
        for n in range(1, min(len(left), 6) + 1):
            yield f"left {left[-n:]} {whole}"
        for n, m in ((1, 1), (2, 2), (1, 3), (3, 2)):
            yield f"across {left[-n:]} {right[:m]}"
        for inner in range(2, end):
            if seen := self._seen((word[:inner],)):
                yield f"shorter stem {seen} {min(end - inner, 4)} {min(inner, 5)}"
                yield f"shorter stem before {word[inner:end]}"
        if stems := evidence.language.unweakened_stems(word[:end], word[end:]):
            seen = max(self._seen((stem,)) for stem in stems)
            is_word = not evidence.words.isdisjoint(stems)
            yield f"weakened {seen} {is_word} {bool(self._seen((word[:end],)))}"

    def _of_stem(self, written: str, stem: str) -> Iterator[str]:
        change, seen = stem_change(written, stem), self._seen((stem,))
        is_word = stem != self._word and stem in self._evidence.words
        yield f"stem {seen} {is_word} {any(change)} {written == self._word}"
        yield f"stem length {seen} {min(len(stem), 8)}"
        yield f"stem ends {stem[-4:]} {bool(seen)}"
        yield f"change {change} {bool(seen)}"
        yield f"change after {change} {written[-2:]}"
        yield f"change near {change} {written[-3:-2]} {written[-1]}"
        # Words that begin alike have the same stem, if they stay alike past its end.
        for rank, (shared, other) in enumerate(self._neighbours):
            ours, theirs = (_clipped(shared - len(each)) for each in (written, other.pieces[0]))
            yield f"neighbour {rank > 0} {stem == other.morphs[0]} {ours} {theirs}"

    def _of_joint(self, written: str, stem: str, first_suffix: Analysis) -> Iterator[str]:
        suffix = " ".join(first_suffix)
        yield f"change before {stem_change(written, stem)} {suffix}"
        yield f"stem before {bool(self._seen((stem,)))} {suffix}"
        for n in (1, 2, 3):
            yield f"stem end {stem[-n:]} {suffix}"

    def _of_suffixes(self, ends: tuple[int, ...], suffixes: Analysis) -> Iterator[str]:
        word = self._word
        yield f"chain {' '.join(suffixes)}"
        for place, morph in enumerate(suffixes):
            start = ends[place]
            left, piece = f" {word[:start]}", word[start : ends[place + 1]]
            yield f"suffix {piece} {morph} {place == 0} {place == len(suffixes) - 1}"
            yield f"rest {word[start:]} {place == 0}"
            yield f"cut after{left}"
            for n in range(1, min(len(left), 5) + 1):
                yield f"suffix after {left[-n:]} {piece} {morph}"
            if place:
                yield f"bigram {suffixes[place - 1]} {morph}"
                yield f"trigram {' '.join((*suffixes, '')[place - 1 : place + 2])}"
                yield f"inner word {word[:start] in self._evidence.words} {morph}"

    def _of_bases(self, seen: tuple[int, ...]) -> Iterator[str]:
        """About the stem with its first suffixes, which other words may share."""
        return (f"base {count} {place == len(seen)}" for place, count in enumerate(seen, 1))

    def _of_cuts_against_neighbours(self, ends: tuple[int, ...]) -> Iterator[str]:
        for rank, (shared, other) in enumerate(self._neighbours):
            ours = {end for end in ends if end < shared}
            theirs = {end for end in accumulate(map(len, other.pieces)) if end < shared}
            yield f"cuts {rank > 0} {len(ours - theirs)} {len(theirs - ours)}"


def _bases(morphs: Analysis) -> list[Analysis]:
    return [morphs[:end] for end in range(1, len(morphs) + 1)]


def _bucket(count: int) -> int:
    return min(count.bit_length(), 5)


def _clipped(distance: int) -> int:
    return max(-2, min(distance, 3))
