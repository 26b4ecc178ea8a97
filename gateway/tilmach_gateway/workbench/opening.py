"""Turns an uploaded file into a document of rows. Nothing is translated yet."""

import contextlib
import secrets
from collections.abc import Iterator, Sequence

from tilmach_common.errors import InvalidInputError, UnavailableError
from tilmach_common.text.template import Template
from tilmach_common.text.writing import Span
from tilmach_common.v1.translator_pb2 import FORMAT_HTML
from tilmach_formats.document import Document, Upload
from tilmach_formats.recognized import Recognized
from tilmach_formats.registry import open_document
from tilmach_gateway.memory.new_correction import Scope, timestamp
from tilmach_gateway.memory.store import Memory
from tilmach_gateway.workbench.originals import with_numbers, with_originals
from tilmach_gateway.workbench.problems import placeholders_in, problems_of
from tilmach_gateway.workbench.rows import FINISHED, Header, Origin, Row, Source, Target
from tilmach_gateway.workbench.splitting import split, trimmed
from tilmach_gateway.workbench.tags import Tags

MOST_ROWS = 50_000


def new_document(
    upload: Upload,
    scope: Scope,
    memory: Memory,
    *,
    target: str,
    by_sentence: bool = True,
    recognized: Recognized | None = None,
) -> tuple[Header, list[Row]]:
    """`target` is that of the scope, or a region's form of it. A scan or a recording comes with
    what was `recognized` in it."""
    document = (
        recognized.document() if recognized else open_document(upload._replace(is_edited=True))
    )
    _check_rows(len(document.segments))
    spans = _spans(document, scope, memory, by_sentence=by_sentence)
    if recognized:
        spans = list(map(with_numbers, document.segments, spans))
    _check_rows(sum(map(len, spans)))
    rows: list[Row] = []
    firsts: dict[tuple[str, str], int] = {}
    for number, (source, translation) in enumerate(_sides(document, spans), 1):
        first = firsts.setdefault((source.text, source.context), number)
        rows.append(Row(number, first, 1, source, translation))
    if not rows:
        raise InvalidInputError(f"{upload.name} has no text to translate", reason="no_rows")
    header = Header(
        id=secrets.token_hex(12),
        memory=scope.memory,
        source=scope.source,
        target=target,
        script_target=scope.target,
        name=upload.name,
        encoding=upload.encoding,
        is_html=document.format == FORMAT_HTML,
        is_bilingual=document.is_bilingual,
        kept=dict(+document.kept_texts),
        skipped=dict(+document.skipped_texts),
        rows=len(rows),
        finished=sum(row.target.origin in FINISHED for row in rows),
        revision=1,
        changed=timestamp(),
        is_recognized=bool(recognized),
    )
    return header, with_originals(rows, recognized) if recognized else rows


def _check_rows(count: int) -> None:
    if count > MOST_ROWS:
        message = f"too many rows in a document: the limit is {MOST_ROWS:,}"
        raise InvalidInputError(message, reason="too_many_rows", limit=MOST_ROWS)


def _spans(
    document: Document, scope: Scope, memory: Memory, *, by_sentence: bool
) -> list[list[Span]]:
    """Of each segment's rows."""
    segments, is_html = document.segments, document.format == FORMAT_HTML
    if document.is_bilingual:  # its units have their own states and translations
        return [[trimmed(text)] if text.strip() else [] for text in segments]
    language = memory.source
    spans = [
        split(text, language, is_html=is_html, by_sentence=by_sentence) if text.strip() else []
        for text in segments
    ]
    # A paragraph that the memory has would lose its translation if it were cut.
    wholes = {
        index: memory.skeleton(Template.parse(text, is_html=is_html).text)
        for index, text in enumerate(segments)
        if len(spans[index]) > 1
    }
    found = memory.find(set(wholes.values()), scope, with_corrections=False)
    with contextlib.suppress(UnavailableError):
        found = memory.find(set(wholes.values()), scope, with_corrections=True)
    for index, whole in wholes.items():
        if whole in found:
            spans[index] = split(segments[index], language, is_html=is_html, by_sentence=False)
    return spans


def _sides(document: Document, spans: Sequence[Sequence[Span]]) -> Iterator[tuple[Source, Target]]:
    for index, (segment, context) in enumerate(
        zip(document.segments, document.contexts, strict=True)
    ):
        done = 0
        for start, end in spans[index]:
            raw = segment[start:end]
            tags = Tags(raw, is_html=document.format == FORMAT_HTML)
            text = tags.shown(raw)
            source = Source(
                index,
                raw,
                text,
                before=segment[done:start],
                after=segment[end:] if end == spans[index][-1][1] else "",
                context=context.name,
                context_key=context.key,
                tags=tags.labels,
                placeholders=placeholders_in(tags.without(text)),
                notes=document.notes.get(index, ()),
            )
            done = end
            if existing := document.existing.get(index):
                typed = tags.shown(existing.text.strip())
                origin = Origin.FILE if existing.is_finished else Origin.DRAFT
                yield source, Target(typed, origin, problems=problems_of(source, typed, tags))
            else:
                yield source, Target("", Origin.NONE)
