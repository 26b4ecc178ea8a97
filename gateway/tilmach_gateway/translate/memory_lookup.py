"""The stage that gives segments their approved translations."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

import tilmach_native as native
from tilmach_common.model.memory import Entry
from tilmach_gateway.memory import matching
from tilmach_gateway.memory.matching import Match, Passage
from tilmach_gateway.memory.training_memory import Memory
from tilmach_gateway.translate.segment import Segment
from tilmach_gateway.translate.text import Text


class MemoryLookup:
    """Matches the lines of one text. `keys` says which entries could matter."""

    def __init__(self, text: Text) -> None:
        self._text = text
        self._lines = [list(line) for _, line in groupby(text.segments, lambda s: s.line)]
        self._passages = list(map(_passages, self._lines))
        self.keys = {passage.key for line in self._passages for passage in line}

    def apply(
        self, entries: Mapping[str, Entry], deadline: native.Deadline, *, near_in: Memory | None
    ) -> None:
        """Cuts the text's segments where a match begins or ends, and records the matches."""
        text = self._text
        text.segments = []
        for line, passages in zip(self._lines, self._passages, strict=True):
            exact = matching.exact_matches(passages, entries)
            near = (
                list(matching.near_matches(passages, exact, near_in, deadline)) if near_in else []
            )
            text.segments += _cut_at_matches(line, exact)
            if exact or near:
                words = [word for segment in line for word in segment.words]
                text.matches += (
                    ((words[match.passage.start].start, words[match.passage.end - 1].end), match)
                    for match in sorted(exact + near, key=lambda match: match.passage.start)
                )


def _passages(line: Sequence[Segment]) -> list[Passage]:
    keys: list[str] = []
    sentence_ends: list[int] = []
    for segment in line:
        sentence_ends += [len(keys) + word for word in segment.sentence_ends]
        keys += segment.keys
    return list(matching.passages(keys, sentence_ends))


def _cut_at_matches(line: Sequence[Segment], matches: Sequence[Match]) -> Iterator[Segment]:
    match_of = {word: m for m in matches for word in range(m.passage.start, m.passage.end)}
    offset = 0
    for segment in line:
        start = 0
        for match, words in groupby(map(match_of.get, range(offset, offset + len(segment.keys)))):
            end = start + len(list(words))
            part = segment.part(start, end)
            part.match = match
            yield part
            start = end
        offset += len(segment.keys)
