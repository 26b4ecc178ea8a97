"""A grammar for any other language: the endings that turn many of a corpus's words into others."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence

from tilmach_common.text.inflection.grammar import Reading

_SHORTEST_STEM, _LONGEST_ENDING = 3, 9
_SHORTEST_WITNESS = 5  # letters of a stem; shorter words resemble each other by chance
_LONGEST_LOSS = 2  # letters that a base may lose before an ending
_APOSTROPHES = "'’"
_LEAST_WITNESSES = 3
_LEAST_SHARE = 0.03  # of the witnesses of the commonest ending
# An ending that replaces letters must do so in this share of the words that end in it. That tells
# книг-а, книг-и from two unrelated endings of one stem.
_LEAST_REGULARITY = 0.25


class LearntGrammar:
    """Takes an ending for an inflection if it is productive, as derivations seldom are."""

    def __init__(self, words: Collection[str]) -> None:
        losses = defaultdict(list)  # what follows each stem in the words that it starts
        for word in words:
            for stem in possible_stems(word):
                losses[stem].append(word.removeprefix(stem))
        witnesses: Counter[tuple[str, str]] = Counter()
        endings: Counter[str] = Counter()
        for word in words:
            for stem, ending in _cuts(word, _SHORTEST_WITNESS):
                endings[ending] += 1
                for lost in losses.get(stem, ()):
                    if lost[:1] != ending[0]:
                        witnesses[lost, ending] += 1
        least = max(_LEAST_WITNESSES, _LEAST_SHARE * max(witnesses.values(), default=0))
        self._losses: dict[str, list[str]] = defaultdict(list)
        for (lost, ending), count in witnesses.items():
            if count >= least and (not lost or count >= _LEAST_REGULARITY * endings[ending]):
                self._losses[ending].append(lost)

    def readings(self, word: str) -> Iterator[Reading]:
        for stem, ending in _cuts(word, _SHORTEST_STEM):
            if ending[0] in _APOSTROPHES and ending[1:]:
                yield Reading(stem, (ending[1:],), ending=ending)
                continue
            for suffixes in self._splits(ending):
                for lost in self._losses[suffixes[0]]:
                    yield Reading(stem + lost, suffixes, ending=ending)

    def _splits(self, ending: str) -> Sequence[tuple[str, ...]]:
        """A language that strings suffixes together has too many endings for a corpus to show."""
        if ending in self._losses:
            return [(ending,)]
        halves = ((ending[:cut], ending[cut:]) for cut in range(2, len(ending) - 1))
        return [(a, b) for a, b in halves if a in self._losses and "" in self._losses.get(b, ())][
            :1
        ]

    def imperatives(self, word: str) -> list[Reading]:
        return []

    def root(self, verb: str) -> None:
        return None


def possible_stems(base: str) -> list[str]:
    """The base, and what may be left of it before an ending."""
    first = max(_SHORTEST_STEM, len(base) - _LONGEST_LOSS)
    return [base, *(base[:cut] for cut in range(first, len(base)))]


def _cuts(word: str, shortest_stem: int) -> Iterator[tuple[str, str]]:
    first = max(shortest_stem, len(word) - _LONGEST_ENDING)
    return ((word[:cut], word[cut:]) for cut in range(first, len(word)))
