"""The stage that fixes what every system must respect: terms, values, and the zones of tags."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence

from tilmach_common.v1.common_pb2 import PAIRING_CLOSES, PAIRING_OPENS
from tilmach_formats.markup.layout import Line, Mark
from tilmach_gateway.glossary.forcing import with_endings_apart, with_whole_names
from tilmach_gateway.glossary.matching import Glossary, find_terms
from tilmach_gateway.translate.conversions import Converter
from tilmach_gateway.translate.segment import Segment


def constrain(
    segment: Segment,
    line: Line,
    offset: int,
    *,
    glossaries: Sequence[Glossary],
    converter: Converter,
) -> None:
    """`offset` is where the segment's line starts."""
    if glossaries:
        uses = find_terms(segment.views, glossaries)
        uses = with_whole_names(uses, segment.words, glossaries[0].target_language)
        segment.terms = [use for use in uses if _holds_whole_pairs(segment, use.words)]
        segment.views = with_endings_apart(segment.views, segment.terms)
    if any(map(str.isdigit, segment.text)):
        in_terms = {word for use in segment.terms for word in use.words}
        found = converter.find(segment.text, segment.words, segment.start)
        segment.conversions = [use for use in found if in_terms.isdisjoint(use.words)]
    if line.marks:
        spans = (
            (word.start - offset for word in segment.words),
            (w.end - offset for w in segment.words),
        )
        segment.tag_zones = list(_tag_zones(segment, line.marks, *map(list, spans)))


def _tag_zones(
    segment: Segment, marks: Sequence[Mark], starts: list[int], ends: list[int]
) -> Iterator[range]:
    """A pair of tags that cannot be a zone is still placed by the word alignment."""
    free_from = 0
    for mark in marks[bisect_right(marks, starts[0], key=lambda mark: mark.end) :]:
        if mark.start >= ends[-1]:
            return
        words = range(bisect_right(ends, mark.start), bisect_left(starts, mark.end))
        if words and mark.start < mark.end and words.start >= free_from:
            if len(words) < len(starts) and _fits(segment, words):
                yield words
            yield from _tag_zones(segment, mark.children, starts, ends)
            free_from = words.stop


def _fits(segment: Segment, zone: range) -> bool:
    forced: Iterable[range] = (use.words for use in segment.forced)
    cuts_forced = any(
        words.start < edge < words.stop for words in forced for edge in (zone.start, zone.stop)
    )
    return not cuts_forced and _holds_whole_pairs(segment, zone)


def _holds_whole_pairs(segment: Segment, words: range) -> bool:
    depth = 0
    for word in segment.words[words.start : words.stop]:
        depth += {PAIRING_OPENS: 1, PAIRING_CLOSES: -1}.get(word.pairing, 0)
        if depth < 0:
            return False
    return depth == 0
