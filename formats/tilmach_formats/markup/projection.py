"""Puts a line's tags around the words that translate what they were around."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from tilmach_formats.markup import icu
from tilmach_formats.markup.layout import Line, Mark
from tilmach_formats.markup.word_codes import STAND_IN

Span = tuple[int, int]


class Unit(NamedTuple):
    """A token of a translated line."""

    span: Span
    sources: Sequence[Span]  # the words of the source line behind it


def escaper(line: Line, escape: Callable[[str], str]) -> Callable[[str], str]:
    """`escape` is that of the whole text, to which a line of an ICU message adds its own."""
    return (lambda text: escape(icu.escape(text))) if line.is_icu else escape


def project(
    line: Line,
    text: str,
    units: Sequence[Unit],
    escape: Callable[[str], str],
    written: Sequence[Span] = (),
) -> str:
    """Every tag comes out once, and pairs nest as they did. `written` units are not escaped."""
    escape = escaper(line, escape)

    def escaped(start: int, end: int) -> str:
        result = ""
        for low, high in written:
            if start <= low and high <= end:
                result += escape(text[start:low]) + text[low:high]
                start = high
        return result + escape(text[start:end])

    parts: list[str] = []
    done = 0
    if line.marks:
        units = [part for unit in units for part in _cut_at_tags(unit, line, text)]
    tags = _Projection(line.text, text, units).place(
        line.marks, (0, len(line.text)), (0, len(units))
    )
    for place, tag in tags:
        parts += (escaped(done, place), tag)
        done = max(done, place)
    result = "".join((*parts, escaped(done, len(text))))
    if line.word_codes:
        return STAND_IN.sub(lambda found: line.word_codes.get(found[0], found[0]), result)
    return result


def _cut_at_tags(unit: Unit, line: Line, text: str) -> Iterator[Unit]:
    """A copied token keeps the tags inside it where they were, as in 1<sup>st</sup>."""
    start, end = min(unit.sources, default=(0, 0))
    places = line.tag_places
    cuts = places[bisect_right(places, start) : bisect_left(places, end)]
    if not cuts or text[slice(*unit.span)] != line.text[start:end]:
        yield unit
        return
    shift = unit.span[0] - start
    for low, high in pairwise([start, *cuts, end]):
        yield Unit((low + shift, high + shift), [(low, high)])


class _Projection:
    """Ranges of the translation count units."""

    def __init__(self, source: str, text: str, units: Sequence[Unit]) -> None:
        self._source, self._units = source, units
        self._starts = [unit.span[0] for unit in units] + [len(text)]
        self._links = sorted((*span, i) for i, unit in enumerate(units) for span in unit.sources)

    def place(self, marks: Sequence[Mark], source: Span, within: Span) -> Iterator[tuple[int, str]]:
        """Yields each tag in its new order, with its place in the translation."""
        if not marks:
            return
        low, high = within
        content = self._source[source[0] : source[1]]
        first, last = source[1] - len(content.lstrip()), source[0] + len(content.rstrip())
        owners: dict[int, Span] = {}  # of each unit that a pair of tags has taken
        ranges: list[Span | None] = []
        for mark in marks:
            whole = mark.start <= first < last <= mark.end
            ranges.append(within if whole else self._best_range(mark, within, owners))
            if found := ranges[-1]:
                owners |= dict.fromkeys(range(*found), found)
        placed, point = [], low
        for order, (mark, found) in enumerate(zip(marks, ranges, strict=True)):
            if not found:  # lone tags keep their order, since one may end what another began
                wanted = (
                    low if mark.start <= first else high if mark.start >= last else self._next(mark)
                )
                point = min(high, max(point, wanted))
                if point in owners and point > owners[point][0]:
                    point = owners[point][1]
            placed.append((found or (point, point), order, mark))
        for (start, end), _, mark in sorted(placed, key=lambda each: each[:2]):
            closing = self._units[end - 1].span[1] if end > low else self._starts[start]
            yield (self._starts[start] if start < high else closing), mark.opening
            yield from self.place(mark.children, (mark.start, mark.end), (start, end))
            yield closing, mark.closing

    def _first_link(self, place: int) -> int:
        """Of the links whose word ends after this place."""
        return bisect_right(self._links, place, key=lambda link: link[1])

    def _next(self, mark: Mark) -> int:
        index = self._first_link(mark.start)
        return self._links[index][2] if index < len(self._links) else len(self._units)

    def _best_range(self, mark: Mark, within: Span, taken: dict[int, Span]) -> Span | None:
        """The free run of units with the most links into the mark, less those to elsewhere."""
        if mark.start == mark.end:
            return None
        links = self._links[self._first_link(mark.start) : bisect_left(self._links, (mark.end,))]
        # The ending of 1<sup>st</sup> has no claim on the number's translation.
        links = [link for link in links if not self._source[link[0] : mark.start].isdigit()]
        inside = {unit for *_, unit in links if within[0] <= unit < within[1]}
        best, most, total = None, 0, 0
        start = min(inside, default=0)
        for unit in range(start, max(inside, default=-1) + 1):
            total += 2 if unit in inside else -bool(self._units[unit].sources)
            if total <= 0 or unit in taken:
                start, total = unit + 1, 0
            elif total > most:
                best, most = (start, unit + 1), total
        return best
