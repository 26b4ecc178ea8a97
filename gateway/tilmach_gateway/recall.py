"""Finds the parts of a text that have approved translations."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import tilmach_native as native
from tilmach_common.text.language import Language
from tilmach_common.text.sentences import sentence_ends
from tilmach_gateway.memory import Entry, Memory, key_of

_MOST_SENTENCES = 4  # in a match that is not a whole line
_LONGEST_NEAR_MATCH = 1_000  # characters


class Passage(NamedTuple):
    """A line, or some of its sentences."""

    start: int
    end: int
    key: str


class Recalled(NamedTuple):
    start: int
    end: int
    entry: Entry
    percent: int = 100


def passages(text: str, language: Language) -> Iterator[Passage]:
    """In order, and from each start the longest first."""
    offset = 0
    for line in text.split("\n"):
        if words := language.words(line):
            bounds = [0, *(end + 1 for end in sentence_ends(words)), len(words)]
            keys = [key_of(words[a:b], language) for a, b in pairwise(bounds)]
            for first in range(len(keys)):
                ends = set(range(first + 1, min(first + _MOST_SENTENCES, len(keys)) + 1))
                for end in sorted(ends if first else ends | {len(keys)}, reverse=True):
                    start, stop = words[bounds[first]].start, words[bounds[end] - 1].end
                    yield Passage(offset + start, offset + stop, " ".join(keys[first:end]))
        offset += len(line) + 1


def exact_matches(candidates: Sequence[Passage], entries: Mapping[str, Entry]) -> list[Recalled]:
    found: list[Recalled] = []
    for start, end, key in candidates:
        if key in entries and (not found or found[-1].end <= start):
            found.append(Recalled(start, end, entries[key]))
    return found


def near_matches(
    candidates: Sequence[Passage],
    exact: Sequence[Recalled],
    memory: Memory,
    deadline: native.Deadline,
) -> Iterator[Recalled]:
    """For the longest and the shortest passage from each start that has no exact match."""
    covered = {place for each in exact for place in range(each.start, each.end)}
    last, first = ({each.start: each for each in row} for row in (candidates, candidates[::-1]))
    for start, end, key in sorted({*first.values(), *last.values()}):
        deadline.check()
        if start not in covered and len(key) <= _LONGEST_NEAR_MATCH:
            yield from (Recalled(start, end, *near) for near in memory.near(key))


def masked(text: str, spans: Sequence[Recalled], keep_spans: bool) -> str:
    """The text with the spans, or all else, turned into line breaks. Offsets stay the same."""
    parts: list[str] = []
    done = 0
    for start, end, *_ in spans:
        parts += (text[done:start], text[start:end])
        done = end
    parts.append(text[done:])
    return "".join(
        part if i % 2 == keep_spans else "\n" * len(part) for i, part in enumerate(parts)
    )
