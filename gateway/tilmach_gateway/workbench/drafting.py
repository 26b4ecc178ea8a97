"""Stores the machine's translations of rows that nobody has touched."""

from collections.abc import Sequence

from tilmach_common.rpc.warnings import kind_name, quality_of
from tilmach_common.text.inline_tags import strip_tags
from tilmach_common.v1 import translator_pb2 as api
from tilmach_formats.values import has_words
from tilmach_gateway.memory.matching import Doubt
from tilmach_gateway.workbench.problems import FAILED, problems_of
from tilmach_gateway.workbench.rows import Header, Origin, Problem, Row, Target, Warning
from tilmach_gateway.workbench.store import Documents
from tilmach_gateway.workbench.tags import Tags

_MOST_WARNINGS = 20  # of one row; nobody would read more
_DOUBTS = {doubt.value: doubt.name.lower() for doubt in Doubt}  # by their messages


def store_drafts(
    documents: Documents,
    header: Header,
    rows: Sequence[Row],
    translations: Sequence[api.Translation],
) -> None:
    """`rows` are as they were before they were translated. One that has changed since is left."""
    drafts = [
        (row, _draft(row, translation, is_html=header.is_html))
        for row, translation in zip(rows, translations, strict=True)
    ]
    drafts = [(row, draft) for row, draft in drafts if _is_news(draft, row.target)]
    if not drafts:
        return
    with documents.changing(header.id) as change:
        now = change.rows(row.number for row, _ in drafts)
        change.write([(row, draft) for row, draft in drafts if now[row.number] == row])


def _is_news(draft: Target, old: Target) -> bool:
    """What was made in an outage does not replace what was made with every service."""
    if old.text and not draft.text:
        return False
    if old.text and draft.missing_services and not old.missing_services:
        return draft.origin is Origin.CORRECTION
    return draft != old


def _draft(row: Row, translation: api.Translation, *, is_html: bool) -> Target:
    if translation.status.code:
        return Target("", Origin.MACHINE, problems=(Problem(FAILED),))
    tags = Tags(row.source.raw, is_html=is_html)
    text = tags.shown(translation.text.strip())
    warnings = tuple(
        _warning(warning, tags)
        for warning in translation.warnings[:_MOST_WARNINGS]
        if warning.kind != api.WARNING_KIND_MISSING_SERVICE
    )
    # The machine has been checked for numbers and brackets already, and its warnings say where.
    problems = tuple(problem for problem in problems_of(row.source, text, tags) if problem.parts)
    return Target(
        text,
        _origin(row.source.raw, translation),
        quality_of(translation),
        warnings,
        problems,
        tuple(translation.missing_services),
    )


def _warning(warning: api.Warning, tags: Tags) -> Warning:
    return Warning(
        kind_name(warning),
        warning.message,
        tags.place(warning.start),
        tags.place(warning.end),
        raw_span=(warning.start, warning.end),
        doubt=_DOUBTS.get(warning.message, ""),
    )


def _origin(source: str, translation: api.Translation) -> Origin:
    used = [match for match in translation.matches if match.percent == 100]
    starts, ends = [*(match.start for match in used), None], [0, *(match.end for match in used)]
    rest = "".join(source[end:start] for end, start in zip(ends, starts, strict=True))
    if not used or (has_words(strip_tags(rest)) and not translation.approved):
        return Origin.MACHINE
    return Origin.CORRECTION if any(match.correction for match in used) else Origin.MEMORY
