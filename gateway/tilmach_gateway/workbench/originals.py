"""Ties the rows of a scan or recording to where they were read, and lets a person correct them."""

import re
from collections.abc import Sequence
from itertools import groupby

from msgspec.structs import replace

from tilmach_common import limits
from tilmach_common.errors import InvalidInputError
from tilmach_common.text.writing import Span
from tilmach_common.v1.recognizer_pb2 import Cue, Paragraph
from tilmach_formats.recognized import Recognized
from tilmach_gateway.memory.corrections import Corrections
from tilmach_gateway.workbench.lessons import unlearn
from tilmach_gateway.workbench.problems import placeholders_in, problems_of
from tilmach_gateway.workbench.rows import (
    BY_HAND,
    Header,
    Origin,
    Original,
    Problem,
    Region,
    Row,
    Target,
)
from tilmach_gateway.workbench.store import Documents, no_document
from tilmach_gateway.workbench.tags import Tags


def with_numbers(segment: str, spans: list[Span]) -> list[Span]:
    """A cell with no words needs no translator, but it may have been misread, so it gets a row."""
    if "\t" not in segment:
        return spans
    cells = [cell.span() for cell in re.finditer(r"[^\t]+", segment)]
    within = [own for own in spans if "\t" not in segment[slice(*own)]]
    return sorted(within + [(a, b) for a, b in cells if not any(a <= s < b for s, _ in within)])


def with_originals(rows: Sequence[Row], recognized: Recognized) -> list[Row]:
    parts, placed = recognized.parts, []
    for segment, own in groupby(rows, lambda row: row.source.segment):
        end = 0
        for row in own:
            start = end + len(row.source.before)
            end = start + len(row.source.raw)
            original = _original(parts[segment], start, end)
            placed.append(replace(row, source=replace(row.source, original=original)))
    return placed


def _original(part: Paragraph | Cue, start: int, end: int) -> Original:
    if isinstance(part, Cue):
        return Original(seconds=part.start_milliseconds // 1000, doubtful=part.doubtful)
    ends = [*(line.start for line in part.lines[1:]), len(part.text)]
    lines = [
        own for own, stop in zip(part.lines, ends, strict=True) if own.start < end and stop > start
    ]
    regions: list[Region] = []
    for line in lines:
        edges = (round(edge, 4) for edge in (line.left, line.top, line.right, line.bottom))
        region = Region(line.page, *edges)
        if regions and (last := regions[-1]).page == region.page and last.top < region.top:
            left, right = min(last.left, region.left), max(last.right, region.right)
            regions[-1] = replace(last, left=left, right=right, bottom=region.bottom)
        else:  # the first, or one in another column
            regions.append(region)
    return Original(tuple(regions), doubtful=any(line.doubtful for line in lines))


def as_corrected(recognized: Recognized, rows: Sequence[Row]) -> Recognized:
    """Puts the rows' sources in place of what was recognised."""
    parts = recognized.parts
    for segment, own in groupby((row.source for row in rows), lambda source: source.segment):
        parts[segment].text = "".join(source.before + source.raw + source.after for source in own)
    return recognized


def correct_source(
    documents: Documents, corrections: Corrections, header: Header, number: int, old: str, new: str
) -> None:
    """`old` is the source that the person saw. What the row taught about that is taken back."""
    limits.check_text(new)
    if not header.is_recognized:
        raise InvalidInputError("only the source of a scan or a recording can be corrected")
    if not (new := " ".join(new.split())):
        raise InvalidInputError("a row needs a source", reason="empty_source")
    rows = documents.rows(header.id)
    if number > len(rows):
        raise no_document()
    row = rows[number - 1]
    if row.source.text == new:
        return
    _check_unchanged(row, old)
    unlearn(corrections, header.scope, row.target.lessons, documents.repeats(header.id, row))
    # Repeats need only share a number, so a new text gets one that no row has.
    unused = max(len(rows), *(each.first_repeat for each in rows)) + 1
    repeats = next((each.first_repeat for each in rows if each.source.text == new), unused)
    tags = Tags(new, is_html=False)
    with documents.changing(header.id) as change:
        row = change.rows([number])[number]
        _check_unchanged(row, old)
        source = replace(
            row.source,
            raw=new,
            text=tags.shown(new),
            placeholders=placeholders_in(new),
            original=row.source.original and replace(row.source.original, doubtful=False),
        )
        target, typed = Target("", Origin.NONE, edit=row.target.edit), row.target.text
        if row.target.origin in BY_HAND:  # it stays, to be confirmed again
            problems = (Problem("source_changed"), *problems_of(source, typed, tags))
            target = Target(typed, Origin.EDITED, problems=problems, edit=row.target.edit)
        change.write([(row, target)])
        change.write_source(replace(row, source=source, first_repeat=repeats))


def _check_unchanged(row: Row, seen: str) -> None:
    if row.source.text != seen:
        raise InvalidInputError(
            "someone else has just changed this source", reason="source_changed"
        )
