"""The parts of a line that are looked up in the memory, and the tags that belong to each."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from tilmach_common.text.template import Slot, SlotKind, Template
from tilmach_common.text.writing import Span
from tilmach_formats.markup.layout import Line, Mark
from tilmach_gateway.translate.segment import Segment

_MOST_SENTENCES = 4  # in a match that is not a whole line
_UNSEEN = ("<wbr", "<!--")  # such as a bookmark, which cannot stand for a word


class Passage(NamedTuple):
    """A line or some of its sentences, as a range of the line's words, with their key."""

    start: int
    end: int
    key: str


def passages(line: Sequence[Segment]) -> Iterator[Passage]:
    """In order, and from each start the longest first."""
    keys: list[str] = []
    bounds = [0]
    for segment in line:
        bounds += [len(keys) + word + 1 for word in segment.sentence_ends]
        keys += segment.keys
    sentences = [" ".join(filter(None, keys[start:end])) for start, end in pairwise(bounds)]
    for first in range(len(sentences)):
        ends = set(range(first + 1, min(first + _MOST_SENTENCES, len(sentences)) + 1))
        if first == 0:
            ends.add(len(sentences))
        for end in sorted(ends, reverse=True):
            yield Passage(bounds[first], bounds[end], " ".join(sentences[first:end]))


def tag_choices(line: Line, span: Span) -> Iterator[list[Mark]]:
    """The tags that an entry for this part of the line may have.

    First all of them, and then without each pair that is around the whole. There is no choice if
    a pair is only half inside.
    """
    start, end = span
    low, high = len(line.text[:start].rstrip()), len(line.text) - len(line.text[end:].lstrip())
    marks = line.marks
    while True:
        marks = [mark for mark in marks if _touches(mark, span, (low, high))]
        if all(low <= mark.start and mark.end <= high for mark in marks):
            yield marks
        seen = [m for m in marks if not m.opening.startswith(_UNSEEN) or start < m.start < end]
        if len(seen) < len(marks):
            marks = seen
        elif len(marks) == 1 and marks[0].start <= start and end <= marks[0].end:
            marks = marks[0].children
        else:
            return


def edge_tags(line: Line) -> tuple[str, ...]:
    """The lone tags before its first word and after its last. Each may stand for a word."""
    start, end = len(line.text) - len(line.text.lstrip()), len(line.text.rstrip())
    return tuple(
        mark.opening
        for mark in line.marks
        if not mark.closing and not start < mark.start < end
        if not mark.opening.startswith(_UNSEEN)
    )


def template_of(line: Line, span: Span, marks: Sequence[Mark] = ()) -> Template:
    """Of a part of a line, with these tags."""
    pieces: list[str | Slot] = []
    done, end = span
    for place, slot in _tags(marks):
        within = min(max(place, done), end)  # it may be beyond a space
        pieces += (line.text[done:within], slot)
        done = within
    template = Template.of([*pieces, line.text[done:end]])
    slots = (
        Slot(SlotKind.CODE, line.word_codes[slot.text]) if slot.text in line.word_codes else slot
        for slot in template.slots
    )
    return replace(template, slots=tuple(slots))


def without(marks: Sequence[Mark], taken: Sequence[Mark]) -> list[Mark]:
    """Leaves out the marks that are `taken`, with all that they hold."""
    left = Counter(_place(mark) for mark in taken)

    def pruned(marks: Sequence[Mark]) -> Iterator[Mark]:
        for mark in marks:
            if left[_place(mark)]:
                left[_place(mark)] -= 1
            else:
                yield replace(mark, children=list(pruned(mark.children)))

    return list(pruned(marks))


def _place(mark: Mark) -> tuple[int, int, str]:
    return mark.start, mark.end, mark.opening


def _touches(mark: Mark, words: Span, with_spaces: Span) -> bool:
    if mark.start == mark.end:
        return with_spaces[0] <= mark.start <= with_spaces[1]
    return mark.start < words[1] and mark.end > words[0]


def _tags(marks: Sequence[Mark]) -> Iterator[tuple[int, Slot]]:
    for mark in marks:
        yield mark.start, Slot(SlotKind.CODE, mark.opening, is_paired=bool(mark.closing))
        yield from _tags(mark.children)
        if mark.closing:
            yield mark.end, Slot(SlotKind.CODE, mark.closing, mark.opening, is_paired=True)
