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
from tilmach_gateway.memory.sentence_pairs import lines_of, sentence_pairs, sentences_of
from tilmach_gateway.translate.checker import Fault, breaks_a_program, check_human_translation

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
        raise InvalidInputError(
            "a correction needs a source text and its translation", reason="correction_empty"
        )
    if len(lines_of(source)) != len(lines_of(target)):
        raise InvalidInputError(
            "a correction must have as many lines as its source text",
            reason="correction_lines",
            source=len(lines_of(source)),
            target=len(lines_of(target)),
        )
    pairs = list(_pairs(source, target, scope))
    if len(lines_of(original)) == len(lines_of(source)):
        lines = zip(lines_of(source), lines_of(target), lines_of(original), strict=True)
        pairs = [pair for line in lines for pair in _changed_pairs(*line, scope)] or pairs
    corrections = [
        checked(new_correction(Entry("", *pair, context_name=context_name), scope))
        for pair in pairs
    ]
    by_id = {correction.id: correction for correction in corrections}
    if any(by_id[each.id].target != each.target for each in corrections):
        raise InvalidInputError(
            "a sentence that occurs twice must have one translation", reason="correction_twice"
        )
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
        raise InvalidInputError(
            "a line of the source text has nothing but tags", reason="correction_only_tags"
        )
    if xml_text(correction.target) != correction.target:
        raise InvalidInputError(
            "the correction has a control character, which files cannot hold",
            reason="correction_control",
        )
    faults = check_human_translation(
        correction.source_template.text, correction.target_template.text, correction.context_name
    )
    if breaks_a_program(faults):
        raise InvalidInputError(
            f"the correction was not saved: {faults[0].value}. It needs words, and exactly the "
            "placeholders of its source.",
            reason="correction_no_words" if Fault.NO_WORDS in faults else "correction_placeholders",
        )
    return correction


def _changed_pairs(source: str, target: str, original: str, scope: Scope) -> list[tuple[str, str]]:
    """Of one line. It is enough that either translation's sentences pair up with the source's."""
    before, after = list(_pairs(source, original, scope)), list(_pairs(source, target, scope))
    if len(after) > 1 and len(before) == 1:
        [(_, whole)] = before
        old = sentences_of(whole, get_language(scope.target))
        return [pair for pair in after if pair[1] not in old]
    if len(before) > 1 and len(after) == 1:
        [(source, target)] = after
        while before and target.startswith(before[0][1]):
            sentence, translation = before.pop(0)
            source, target = source.removeprefix(sentence), target.removeprefix(translation)
            source, target = source.strip(), target.strip()
        while before and target.endswith(before[-1][1]):
            sentence, translation = before.pop()
            source, target = source.removesuffix(sentence), target.removesuffix(translation)
            source, target = source.strip(), target.strip()
        # The edit's place is unclear if a sentence was added, dropped or joined to the next.
        is_clear = source and target and _ends_sentence(after[0][1], target, scope)
        return [(source, target)] if is_clear else after
    return [pair for pair in after if pair not in before]


def _ends_sentence(line: str, part: str, scope: Scope) -> bool:
    sentences = sentences_of(line, get_language(scope.target))
    return any(part.endswith(sentence) for sentence in sentences)


def _pairs(source: str, target: str, scope: Scope) -> Iterator[tuple[str, str]]:
    source_language, target_language = get_language(scope.source), get_language(scope.target)
    for line, translation in zip(lines_of(source), lines_of(target), strict=True):
        yield from sentence_pairs(line, translation, source_language, target_language)
