"""Stores a confirmed row as corrections, and takes them back when it is unconfirmed."""

from collections.abc import Sequence

from tilmach_common.errors import InvalidInputError
from tilmach_common.model.memory import Entry
from tilmach_gateway.memory.corrections import Corrections
from tilmach_gateway.memory.new_correction import Scope, new_correction
from tilmach_gateway.memory.sentence_pairs import lines_of
from tilmach_gateway.translate.correcting import checked, sentence_corrections
from tilmach_gateway.workbench.rows import Header, Lesson, Row
from tilmach_gateway.workbench.tags import Tags


def learn(corrections: Corrections, header: Header, row: Row) -> tuple[Lesson, ...]:
    """Raises InvalidInputError if the translation cannot be a correction."""
    earlier = {lesson.id: lesson for lesson in row.target.lessons}
    lessons, new = [], _entries(header, row)
    for entry in new:
        old, own = corrections.get(entry.id), earlier.pop(entry.id, None)
        if old and own and old.target == own.target:  # the row is confirmed again
            lessons.append(Lesson(entry.id, entry.target, own.replaced))
        elif not old or old.target != entry.target:
            lessons.append(Lesson(entry.id, entry.target, old))
    # What it taught before may have been cut into other sentences, or have had no tags.
    unlearn(corrections, header.scope, list(earlier.values()))
    corrections.add(new)
    return tuple(lessons)


def unlearn(corrections: Corrections, scope: Scope, lessons: Sequence[Lesson]) -> None:
    """Brings back the corrections that they replaced. One that someone has changed since stays."""
    for lesson in lessons:
        current = corrections.get(lesson.id)
        if not current or current.target != lesson.target:
            continue
        if lesson.replaced:
            corrections.add([new_correction(lesson.replaced, scope)])
        else:
            corrections.withdraw(lesson.id)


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
