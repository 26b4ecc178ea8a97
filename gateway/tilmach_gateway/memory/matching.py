"""Finds the parts of a line that have approved translations."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import tilmach_native as native
from tilmach_common.model.memory import Entry
from tilmach_gateway.memory.training_memory import Memory

_MOST_SENTENCES = 4  # in a match that is not a whole line
_LONGEST_NEAR_MATCH = 1_000  # characters


class Passage(NamedTuple):
    """A line or some of its sentences, as a range of the line's words, with their key."""

    start: int
    end: int
    key: str


@dataclass(frozen=True, eq=False)
class Match:
    """An entry whose source is the same as a passage, or nearly."""

    passage: Passage
    entry: Entry
    percent: int = 100


def passages(keys: Sequence[str], sentence_ends: Sequence[int]) -> Iterator[Passage]:
    """A line's passages in order, and from each start the longest first.

    `keys` are those of its words, and `sentence_ends` has the index of each sentence's last word.
    """
    bounds = [0, *(end + 1 for end in sentence_ends)]
    sentences = [" ".join(filter(None, keys[start:end])) for start, end in pairwise(bounds)]
    for first in range(len(sentences)):
        ends = set(range(first + 1, min(first + _MOST_SENTENCES, len(sentences)) + 1))
        if first == 0:
            ends.add(len(sentences))
        for end in sorted(ends, reverse=True):
            yield Passage(bounds[first], bounds[end], " ".join(sentences[first:end]))


def exact_matches(candidates: Sequence[Passage], entries: Mapping[str, Entry]) -> list[Match]:
    """The longest matches from left to right, without overlaps."""
    found: list[Match] = []
    for passage in candidates:
        if passage.key in entries and (not found or found[-1].passage.end <= passage.start):
            found.append(Match(passage, entries[passage.key]))
    return found


def near_matches(
    candidates: Sequence[Passage], exact: Sequence[Match], memory: Memory, deadline: native.Deadline
) -> Iterator[Match]:
    """For the longest and the shortest passage from each start that has no exact match."""
    covered = {word for match in exact for word in range(match.passage.start, match.passage.end)}
    shortest = {passage.start: passage for passage in candidates}
    longest = {passage.start: passage for passage in reversed(candidates)}
    for passage in sorted({*shortest.values(), *longest.values()}):
        deadline.check()
        if passage.start not in covered and len(passage.key) <= _LONGEST_NEAR_MATCH:
            yield from (Match(passage, *near) for near in memory.near(passage.key))
