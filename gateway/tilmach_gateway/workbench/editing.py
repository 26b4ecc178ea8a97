"""Applies a person's edits to rows, so that none is lost and none overwrites another's."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from msgspec.structs import replace

from tilmach_common.errors import InvalidInputError
from tilmach_gateway.memory.corrections import Corrections
from tilmach_gateway.workbench.lessons import learn, unlearn
from tilmach_gateway.workbench.problems import problems_of
from tilmach_gateway.workbench.rows import UNTOUCHED, Header, Origin, Row, Target
from tilmach_gateway.workbench.store import Documents
from tilmach_gateway.workbench.tags import Tags

Action = Literal["type", "confirm", "unconfirm"]


class Edit(NamedTuple):
    """What a person did to a row. Sending it again changes nothing more."""

    row: int
    text: str
    action: Action
    id: str  # EDITOR:SERIAL, where the editor is one browser tab and its serial numbers rise
    base: str  # the id of the row's last edit when the person began this one


class Outcome(NamedTuple):
    """The edits that did not take full effect, by row."""

    conflicts: list[int]  # another person changed the row first, so nothing was stored
    refusals: dict[int, InvalidInputError]  # the text was stored, but could not be confirmed


def apply_edits(
    documents: Documents, corrections: Corrections, header: Header, edits: Sequence[Edit]
) -> Outcome:
    """Texts are stored first, so they are safe even if the corrections cannot be written."""
    stored, conflicts = _store_texts(documents, header, edits)
    refusals: dict[int, InvalidInputError] = {}
    for edit, row in stored:
        if edit.action == "confirm":
            try:
                _confirm(documents, corrections, header, row)
            except InvalidInputError as error:
                refusals[row.number] = error
        elif edit.action == "unconfirm":
            _unconfirm(documents, corrections, header, row)
    return Outcome(conflicts, refusals)


def _store_texts(
    documents: Documents, header: Header, edits: Sequence[Edit]
) -> tuple[list[tuple[Edit, Row]], list[int]]:
    """Returns the edits that are now their row's last, with those rows, and the conflicts."""
    stored, conflicts, targets = [], [], []
    with documents.changing(header.id) as change:
        rows = change.rows(edit.row for edit in edits)
        if len(rows) != len(edits):
            raise InvalidInputError("each edit must be of another row of the document")
        for edit in edits:
            row = rows[edit.row]
            if row.target.edit == edit.id:  # its reply was lost, or its confirmation failed
                if row.target.origin is not Origin.CONFIRMED:
                    stored.append((edit, row))
            elif _is_earlier(edit.id, row.target.edit):
                continue
            elif _is_overtaken(edit, row.target) and row.target.text != edit.text:
                conflicts.append(row.number)
            elif not _is_overtaken(edit, row.target) or edit.action != "type":
                targets.append((row, target := _typed(header, row, edit)))
                stored.append((edit, replace(row, target=target)))
        change.write(targets)
    return stored, conflicts


def _is_overtaken(edit: Edit, target: Target) -> bool:
    """Whether someone else has changed the row since the edit began."""
    return target.edit != edit.base and not _is_earlier(target.edit, edit.id)


def _is_earlier(first: str, second: str) -> bool:
    """Whether both edits are of one editor, and in this order."""
    (editor, _, serial), (other, _, later) = first.partition(":"), second.partition(":")
    return bool(editor) and editor == other and int(serial) < int(later)


def _typed(header: Header, row: Row, edit: Edit) -> Target:
    """The machine's warnings stay until the row is confirmed, as a list of what to look at."""
    tags = Tags(row.source.raw, is_html=header.is_html)
    return Target(
        edit.text,
        Origin.EDITED,
        warnings=row.target.warnings,
        problems=problems_of(row.source, edit.text, tags),
        edit=edit.id,
        lessons=row.target.lessons,
    )


def _confirm(documents: Documents, corrections: Corrections, header: Header, row: Row) -> None:
    lessons = learn(corrections, header, row, documents.repeats(header.id, row))
    with documents.changing(header.id) as change:
        now = change.rows([row.number])[row.number]
        if now.target.edit != row.target.edit:  # it has been edited again meanwhile
            change.write([(now, replace(now.target, lessons=lessons))])
            return
        target = replace(now.target, origin=Origin.CONFIRMED, warnings=(), lessons=lessons)
        repeat = Target(target.text, Origin.CORRECTION, 100.0, problems=target.problems)
        repeats = [other for other in change.repeats(now) if other.target.origin in UNTOUCHED]
        change.write([(now, target), *((other, repeat) for other in repeats)])


def _unconfirm(documents: Documents, corrections: Corrections, header: Header, row: Row) -> None:
    """The row keeps its lessons until they are taken back, so a failed attempt can be repeated."""
    unlearn(corrections, header.scope, row.target.lessons, documents.repeats(header.id, row))
    with documents.changing(header.id) as change:
        now = change.rows([row.number])[row.number]
        if now.target.lessons == row.target.lessons and now.target.origin is not Origin.CONFIRMED:
            change.write([(now, replace(now.target, lessons=()))])
