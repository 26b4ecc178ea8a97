"""Puts a document's translations into its file."""

from collections import defaultdict, deque
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from tilmach_common.text.languages import get_language
from tilmach_common.v1 import translator_pb2 as api
from tilmach_formats.document import Upload
from tilmach_formats.recognized import Recognized
from tilmach_formats.registry import open_document
from tilmach_formats.xml_files import xml_text
from tilmach_gateway.workbench.originals import as_corrected
from tilmach_gateway.workbench.rows import BY_HAND, UNTOUCHED, Header, Origin, Row
from tilmach_gateway.workbench.splitting import join
from tilmach_gateway.workbench.tags import Tags


class Output(NamedTuple):
    """A translated file, and what could not be put into it."""

    data: bytes
    suffix: str
    refused: list[int]  # the numbers of rows whose translations the format did not take
    skipped: dict[str, int]  # texts that turned out not to fit, by reason


def write_file(header: Header, data: bytes, rows: Sequence[Row]) -> Output:
    """A row with no translation keeps what the file had."""
    if header.is_recognized:
        recognized = as_corrected(Recognized.decode(data), rows)
        document, suffix = recognized.document(), recognized.suffix()
    else:
        upload = Upload(header.name, data, header.source, header.script_target, header.encoding)
        document = open_document(upload._replace(is_edited=True))
        suffix = f".{header.name.rpartition('.')[2]}"
    # By their text, since a later release may find other segments in the same file.
    places: defaultdict[str, deque[int]] = defaultdict(deque)
    for index, segment in enumerate(document.segments):
        places[segment].append(index)
    translations: dict[int, api.Translation] = {}
    written: dict[int, list[Row]] = {}
    refused: list[Row] = []
    for _, group in groupby(rows, lambda row: row.source.segment):
        own = list(group)
        free = places["".join(r.source.before + r.source.raw + r.source.after for r in own)]
        place = free.popleft() if free else None
        if not any(map(_is_new, own)):
            continue
        if place is None:
            refused += own
        else:
            translations[place], written[place] = _translation(header, own), own
            if all(row.target.origin in BY_HAND for row in own):
                document.by_hand.add(place)
    before = document.skipped_texts.copy()
    output = document.write_some(dict(sorted(translations.items())))
    refused += (row for place in document.unwritten for row in written[place])
    numbers = sorted(row.number for row in refused)
    return Output(output, suffix, numbers, dict(document.skipped_texts - before))


def _is_new(row: Row) -> bool:
    return bool(row.target.text.strip()) and row.target.origin not in (Origin.FILE, Origin.DRAFT)


def _translation(header: Header, rows: Sequence[Row]) -> api.Translation:
    """Of the segment that these rows are. It is approved if a person confirmed all of it."""
    parts, is_approved = [], True
    for row in rows:
        typed = xml_text(row.target.text).strip() or row.source.text
        written = Tags(row.source.raw, is_html=header.is_html).written(typed)
        parts.append((row.source.before, written.raw))
        is_approved &= row.target.origin is Origin.CONFIRMED and written.is_sound
    text = join(parts, get_language(header.script_target), is_html=header.is_html)
    translation = api.Translation(text=text + rows[-1].source.after, approved=is_approved)
    source, target = rows[0].source, rows[0].target
    if header.is_bilingual and target.origin in UNTOUCHED:  # for the file's notes
        if target.quality is not None:
            translation.quality = target.quality
        for warning in target.warnings:
            start, end = (len(source.before) + place for place in warning.raw_span)
            kind = f"WARNING_KIND_{warning.kind.upper()}"
            translation.warnings.add(kind=kind, message=warning.message, start=start, end=end)
    return translation
