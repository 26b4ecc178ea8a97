"""Checks a row's translation as it stands: its tags, placeholders, numbers and brackets."""

import re

from tilmach_common.text.template import SlotKind, Template
from tilmach_gateway.translate.checker import Fault, check_human_translation
from tilmach_gateway.workbench.rows import Problem, Source
from tilmach_gateway.workbench.tags import Tags

MISSING_TAG, MISPLACED_TAG = "missing_tag", "misplaced_tag"
MISSING_PLACEHOLDER, NEW_PLACEHOLDER = "missing_placeholder", "new_placeholder"
PLACEHOLDER_ORDER = "placeholder_order"
FAILED = "failed"

_KINDS = {
    Fault.NEW_VARIABLE: NEW_PLACEHOLDER,
    Fault.LOST_NUMBER: "number",
    Fault.LOST_TAG: "address",
    Fault.UNPAIRED: "brackets",
}
_CODE_SPAN = re.compile(r"`[A-Za-z\d./=-]{1,40}`")  # Markdown is not written without it
_BY_ORDER = re.compile(r"%[^$(%]*[A-Za-z@]")  # %s or %.2f, but not %1$s or %(name)s
_NUMBERING = re.compile(r"(?<=%)\d+\$")


def placeholders_in(words: str) -> tuple[str, ...]:
    slots = Template.parse(words).slots
    found = [slot.text for slot in slots if slot.kind is SlotKind.PLACEHOLDER]
    return (*found, *_CODE_SPAN.findall(words))


def problems_of(source: Source, typed: str, tags: Tags) -> tuple[Problem, ...]:
    """An empty translation has none: it is only still to be written."""
    if not typed.strip():
        return ()
    problems, written = [], tags.written(typed)
    if written.missing:
        problems.append(Problem(MISSING_TAG, tuple(written.missing)))
    if written.misplaced:
        problems.append(Problem(MISPLACED_TAG, tuple(written.misplaced)))
    words, translation = tags.without(source.text), tags.without(typed)
    faults = check_human_translation(words, translation, source.context)
    lost = _lost_placeholders(source, typed)
    if Fault.MISSING in faults and not lost and (numbered := _numbered(source.placeholders)):
        problems.append(Problem(PLACEHOLDER_ORDER, numbered))
        # To the checker, a placeholder in another place is also a new one.
        faults = [fault for fault in faults if fault is not Fault.NEW_VARIABLE]
    elif Fault.MISSING in faults or any(part.startswith("`") for part in lost):
        problems.append(Problem(MISSING_PLACEHOLDER, lost or source.placeholders))
    if _has_paired_braces(words) and not _has_paired_braces(translation):
        faults.append(Fault.UNPAIRED)
    problems += (Problem(_KINDS[fault]) for fault in dict.fromkeys(faults) if fault in _KINDS)
    return tuple(problems)


def _lost_placeholders(source: Source, typed: str) -> tuple[str, ...]:
    """Those that the translation has fewer of. It may write %d as %3$d."""
    unnumbered = _NUMBERING.sub("", typed)

    def is_lost(part: str) -> bool:
        if _BY_ORDER.fullmatch(part):
            return unnumbered.count(part) < source.placeholders.count(part)
        return part not in typed

    return tuple(filter(is_lost, dict.fromkeys(source.placeholders)))


def _numbered(placeholders: tuple[str, ...]) -> tuple[str, ...]:
    """Those that are filled in by their order, spelt so that they may move: %s %d as %1$s %2$d."""
    by_order = filter(_BY_ORDER.fullmatch, placeholders)
    return tuple(f"%{place}${part[1:]}" for place, part in enumerate(by_order, 1))


def _has_paired_braces(text: str) -> bool:
    return text.count("{") == text.count("}")
