"""Turns a user's correction of a text into checked corrections of its sentences."""

import contextlib
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from tilmach_common import limits
from tilmach_common.errors import InvalidInputError
from tilmach_common.model.memory import Entry
from tilmach_common.text.languages import get_language
from tilmach_common.v1 import translator_pb2 as api
from tilmach_formats.xml_files import xml_text
from tilmach_gateway.memory.new_correction import Scope, new_correction
from tilmach_gateway.memory.sentence_pairs import lines_of, sentence_pairs
from tilmach_gateway.translate.checker import breaks_a_program, check_human_translation

_MOST_EDITED_AT_ONCE, _BATCH_ORIGIN = 100, "a batch"


def sentence_corrections(
    source: str, target: str, scope: Scope, *, context_name: str, original: str = ""
) -> list[Entry]:
    """`original` is the translation that the user edited.

    Of a text that was edited, only the sentences that changed are corrections.
    """
    for text in (source, target, original):
        limits.check_text(text)
    limits.check_context(context_name)
    if not (source.strip() and target.strip()):
        raise InvalidInputError("a correction needs a source text and its translation")
    if len(lines_of(source)) != len(lines_of(target)):
        raise InvalidInputError("a correction must have as many lines as its source text")
    pairs = list(_pairs(source, target, scope))
    if len(lines_of(original)) == len(lines_of(source)):
        unchanged = set(_pairs(source, original, scope))
        pairs = [pair for pair in pairs if pair not in unchanged] or pairs
    corrections = [
        checked(new_correction(Entry("", *pair, context_name=context_name), scope))
        for pair in pairs
    ]
    by_id = {correction.id: correction for correction in corrections}
    if any(by_id[each.id].target != each.target for each in corrections):
        raise InvalidInputError("a sentence that occurs twice must have one translation")
    return list(by_id.values())


def batch_corrections(
    pairs: Sequence[api.TranslatedPair], scope: Scope
) -> dict[int, tuple[Entry, bool]]:
    """Of the usable pairs, by index, each with whether its date is known. They stay whole."""
    corrections, origin = {}, _BATCH_ORIGIN if len(pairs) > _MOST_EDITED_AT_ONCE else ""
    for index, pair in enumerate(pairs):
        limits.check_context(pair.context, pair.origin)
        draft = Entry(
            "",
            pair.source,
            pair.target,
            is_html=pair.format == api.FORMAT_HTML,
            context_name=pair.context,
            origin=pair.origin or origin,
            is_aligned=pair.unchecked,
        )
        with contextlib.suppress(InvalidInputError):
            limits.check_text(max(pair.source, pair.target, key=len))
            time = _time(pair.changed)
            is_dated = bool(time) or not draft.origin  # an edit is made now
            corrections[index] = checked(new_correction(draft, scope, time)), is_dated
    return corrections


def _time(changed: str) -> datetime | None:
    """A date in the future would overrule every later correction."""
    try:
        time = datetime.fromisoformat(changed)
        return time if time < datetime.now(UTC) else None
    except (ValueError, TypeError):  # it is empty or malformed, or has no time zone
        return None


def checked(correction: Entry) -> Entry:
    if not correction.key:
        raise InvalidInputError("a line of the source text has nothing but tags")
    if xml_text(correction.target) != correction.target:
        raise InvalidInputError("the correction has a control character, which files cannot hold")
    faults = check_human_translation(
        correction.source_template.text, correction.target_template.text, correction.context_name
    )
    if breaks_a_program(faults):
        raise InvalidInputError(
            f"the correction was not saved: {faults[0].value}. It needs words, and exactly the "
            "placeholders of its source."
        )
    return correction


def _pairs(source: str, target: str, scope: Scope) -> Iterator[tuple[str, str]]:
    source_language, target_language = get_language(scope.source), get_language(scope.target)
    for line, translation in zip(lines_of(source), lines_of(target), strict=True):
        yield from sentence_pairs(line, translation, source_language, target_language)
