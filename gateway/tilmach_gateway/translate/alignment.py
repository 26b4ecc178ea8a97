"""Says which source text is behind each part of a translation, to place tags and to explain it."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

import regex

from tilmach_common.text.language import LETTER, Language
from tilmach_common.text.words import PROTECTED
from tilmach_common.text.writing import Span
from tilmach_formats.markup.projection import Unit
from tilmach_gateway.translate.segment import Candidate, Segment

_LONGEST_COMPARED = 2_000  # characters of an approved translation; comparing is quadratic
_UNIT = regex.compile(rf"{PROTECTED}|{LETTER}+|\S", regex.V1)  # what no tag may cut


def source_words(candidate: Candidate, language: Language) -> list[Sequence[int]]:
    """Each token's source words. A character without any takes those of the rest of its word."""
    sources: list[Sequence[int]] = [token.source_words for token in candidate.tokens]
    if language.spaced:
        return sources
    starts = [start for start, _ in candidate.spans]
    for word in language.words(candidate.text):
        places = range(bisect_left(starts, word.start), bisect_left(starts, word.end))
        places_of_words = [place for place in places if not candidate.tokens[place].zone]
        shared = sorted({source for place in places_of_words for source in sources[place]})
        for place in places_of_words:
            sources[place] = sources[place] or shared
    return sources


def units(
    segment: Segment, candidate: Candidate, language: Language, *, offset: int, edges: Sequence[int]
) -> Iterator[Unit]:
    """Source spans count from `offset`, as do `edges`: the places of the line's tags, rising."""
    spans = [(word.start - offset, word.end - offset) for word in segment.words]
    zones: list[Sequence[int]] = [()]  # a word of each zone that is open
    rows = zip(candidate.tokens, candidate.spans, source_words(candidate, language), strict=True)
    for token, (start, end), sources in rows:
        if token.zone > 0:
            zones.append(token.source_words)
        elif token.zone < 0 and zones[1:]:
            zones.pop()
        if start == end:
            continue
        if token.origin and len(sources) == 1 and token.text == segment.words[sources[0]].surface:
            yield from _cut_at_tags(spans[sources[0]][0], (start, end), edges)
        else:
            yield Unit((start, end), [spans[word] for word in sources or zones[-1]])


def _cut_at_tags(source_start: int, span: Span, edges: Sequence[int]) -> Iterator[Unit]:
    """A copy is aligned letter by letter, so tags can go inside it, as in 10<sup>3</sup>."""
    source_end, shift = source_start + span[1] - span[0], span[0] - source_start
    inside = edges[bisect_right(edges, source_start) : bisect_left(edges, source_end)]
    for start, end in zip([source_start, *inside], [*inside, source_end], strict=True):
        yield Unit((start + shift, end + shift), [(start, end)])


def carried_over(units: Sequence[Unit], machine: str, approved: str) -> list[Unit]:
    """An approved translation has no alignment, so it takes the machine's where they agree."""
    sources: dict[int, Sequence[Span]] = {i: u.sources for u in units for i in range(*u.span)}
    matcher = SequenceMatcher(
        None, machine[:_LONGEST_COMPARED], approved[:_LONGEST_COMPARED], False
    )
    same = {b + i: a + i for a, b, size in matcher.get_matching_blocks() for i in range(size)}
    carried = []
    for word in _UNIT.finditer(approved):
        places = (same.get(place, -1) for place in range(*word.span()))
        carried.append(Unit(word.span(), sorted({s for p in places for s in sources.get(p, ())})))
    return carried
