"""Checks a row's translation as it stands: its tags, placeholders, numbers and brackets."""

import re

from tilmach_common.text.template import SlotKind, Template
from tilmach_gateway.translate.checker import Fault, check_human_translation
from tilmach_gateway.workbench.rows import Problem, Source
from tilmach_gateway.workbench.tags import Tags

MISSING_TAG, MISPLACED_TAG = "missing_tag", "misplaced_tag"
MISSING_PLACEHOLDER, NEW_PLACEHOLDER = "missing_placeholder", "new_placeholder"
FAILED = "failed"

_KINDS = {
    Fault.NEW_VARIABLE: NEW_PLACEHOLDER,
    Fault.LOST_NUMBER: "number",
    Fault.LOST_TAG: "address",
    Fault.UNPAIRED: "brackets",
}
_CODE_SPAN = re.compile(r"`[A-Za-z\d./=-]{1,40}`")  # Markdown is not written without it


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
    lost = tuple(part for part in dict.fromkeys(source.placeholders) if part not in typed)
    if Fault.MISSING in faults or any(part.startswith("`") for part in lost):
        problems.append(Problem(MISSING_PLACEHOLDER, lost))
    if _has_paired_braces(words) and not _has_paired_braces(translation):
        faults.append(Fault.UNPAIRED)
    problems += (Problem(_KINDS[fault]) for fault in dict.fromkeys(faults) if fault in _KINDS)
    return tuple(problems)


def _has_paired_braces(text: str) -> bool:
    return text.count("{") == text.count("}")
