"""Fills a translation's slots with the numbers, placeholders and tags of another source."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

import regex

from tilmach_common.text.codes import is_positional
from tilmach_common.text.template import Slot, SlotKind, Template

_INLINE_CODE = regex.compile(r"<\w+ id=\d+>")  # as files' readers write them
_NUMBERED = regex.compile(r"%(\d+)\$|\{(\d+)\}")


def fill(target: Template, old: Sequence[Slot], new: Sequence[Slot]) -> Template | None:
    """`target` translates a source with the `old` slots. None if it is unclear what to change."""
    if not all(map(_can_replace, old, new)):
        return None
    replacements: dict[tuple[str, str], list[Slot]] = defaultdict(list)
    for before, after in zip(old, new, strict=True):
        replacements[before.text, before.opening].append(after)
    names = [_name_in_source(slot, old) for slot in target.slots]
    counts = Counter(names)
    for before in old:
        name = before.text, before.opening
        values = {slot.text for slot in replacements[name]}
        if values == {before.text} and before.kind != SlotKind.CODE:
            del replacements[name][1:]
        elif counts[name] != len(replacements[name]):
            return None  # 30 was written in words, or one 5 of two was the month
        elif before.kind == SlotKind.NUMBER and len(values) > 1:
            return None  # nothing says which 5 of "5 of 5" is which
    slots = []
    for slot, name in zip(target.slots, names, strict=True):
        if waiting := replacements.get(name):
            after = waiting.pop(0) if len(waiting) > 1 else waiting[0]
            slots.append(slot if after.text == name[0] != slot.text else after)
        elif slot.kind == SlotKind.CODE:
            return None  # only its own file knows what it stands for
        else:
            slots.append(slot)
    return replace(target, slots=tuple(slots))


def is_unchanged(old: Slot, new: Slot) -> bool:
    """A file's inline code has no spelling of its own, so any tag is the same to it."""
    has_code = old.kind == SlotKind.CODE or bool(_INLINE_CODE.fullmatch(new.opening or new.text))
    return old.text == new.text or (old.is_tag and new.is_tag and has_code)


def _can_replace(old: Slot, new: Slot) -> bool:
    if old.is_tag and new.is_tag:
        return (old.is_paired, bool(old.opening)) == (new.is_paired, bool(new.opening))
    if SlotKind.NUMBER in (old.kind, new.kind):
        return not old.is_tag and not new.is_tag
    return not new.is_paired  # a placeholder may move to where half of a pair may not


def _name_in_source(slot: Slot, source: Sequence[Slot]) -> tuple[str, str]:
    """A translator who reorders %s and %d writes them as %2$d and %1$s."""
    if (numbered := _NUMBERED.match(slot.text)) and slot not in source:
        positional = [each for each in source if is_positional(each.text)]
        index = int(numbered[1]) - 1 if numbered[1] else int(numbered[2])
        if 0 <= index < len(positional) == len({each.text for each in positional}):
            return positional[index].text, ""
    return slot.text, slot.opening
