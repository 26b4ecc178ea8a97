"""Stores a confirmed row as corrections, and takes them back when it is unconfirmed.

Repeats of a row share one correction. Each one's lesson records what the memory had before any of
them was confirmed, so they can be unconfirmed in any order.
"""

from collections.abc import Sequence

from msgspec.structs import replace

from tilmach_common.errors import InvalidInputError
from tilmach_common.model.memory import Entry
from tilmach_gateway.memory.corrections import Corrections
from tilmach_gateway.memory.new_correction import Scope, new_correction
from tilmach_gateway.memory.sentence_pairs import lines_of
from tilmach_gateway.translate.correcting import checked, sentence_corrections
from tilmach_gateway.workbench.rows import Header, Lesson, Row
from tilmach_gateway.workbench.tags import Tags


def learn(
    corrections: Corrections, header: Header, row: Row, repeats: Sequence[Row]
) -> tuple[Lesson, ...]:
    """Raises InvalidInputError if the translation cannot be a correction."""
    earlier = [*row.target.lessons, *_lessons_of(repeats)]
    replaced = {(lesson.id, lesson.target): lesson.replaced for lesson in earlier}
    lessons, new = [], _entries(header, row)
    for entry in new:
        old = corrections.get(entry.id)
        original = replaced.get((old.id, old.target), old) if old else None
        lessons.append(Lesson(entry.id, entry.target, original))
    # What it taught before may have been cut into other sentences, or have had no tags.
    ids = {entry.id for entry in new}
    outdated = [lesson for lesson in row.target.lessons if lesson.id not in ids]
    unlearn(corrections, header.scope, outdated, repeats)
    corrections.add(new)
    return tuple(lessons)


def unlearn(
    corrections: Corrections, scope: Scope, lessons: Sequence[Lesson], repeats: Sequence[Row]
) -> None:
    """Each correction gives way to a confirmed repeat's, or else to the one that it replaced.

    A correction that someone has changed since stays.
    """
    for lesson in lessons:
        current = corrections.get(lesson.id)
        if not current or current.target != lesson.target:
            continue
        remaining = [
            other.target
            for other in _lessons_of(repeats)
            if other.id == lesson.id and other.replaced == lesson.replaced
        ]
        if lesson.target in remaining:
            continue
        if remaining:
            corrections.add([new_correction(replace(current, target=remaining[-1]), scope)])
        elif lesson.replaced:
            corrections.add([new_correction(lesson.replaced, scope)])
        else:
            corrections.withdraw(lesson.id)


def _lessons_of(rows: Sequence[Row]) -> list[Lesson]:
    """Those of the row that changed last come last."""
    by_age = sorted(rows, key=lambda row: row.revision)
    return [lesson for row in by_age for lesson in row.target.lessons]


def _entries(header: Header, row: Row) -> list[Entry]:
    source, typed = row.source, row.target.text.strip()
    tags = Tags(source.raw, is_html=header.is_html)
    if not tags.without(typed):
        raise InvalidInputError("a row needs a translation to be confirmed", reason="empty_row")
    if source.tags and (written := tags.written(typed)).is_sound:
        draft = Entry("", source.raw, written.raw, header.is_html, source.context)
    else:  # tags that are not in place would teach wrong places
        words, translation = tags.without(source.text), tags.without(typed)
        if len(lines_of(words)) == len(lines_of(translation)):
            return sentence_corrections(
                words, translation, header.scope, context_name=source.context
            )
        draft = Entry("", words, translation, context_name=source.context)
    return [checked(new_correction(draft, header.scope))]
