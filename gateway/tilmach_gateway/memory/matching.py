"""Chooses the entry that translates a text, and says whether it can be called approved."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from itertools import groupby
from typing import NamedTuple

import regex

from tilmach_common.model.memory import Entry
from tilmach_common.text.context import Context
from tilmach_common.text.language import Language
from tilmach_common.text.tags import TRADITIONAL
from tilmach_common.text.template import Slot, SlotKind, Template
from tilmach_gateway.memory.filling import fill, is_unchanged
from tilmach_gateway.memory.wording import Likeness, compare

_MOST_WITH_OTHER_VALUES = 20  # "Chapter 1" to "Chapter 999" have one skeleton
_BREAK = regex.compile(r"\s*[\n\t]\s*")


class Doubt(Enum):
    """Why a person's translation is used, but is not approved."""

    CONFLICT = "the memory has other translations of this text too"
    ALIGNED = "nobody has checked this pair: a program paired it, or its file had a rival"
    CONTEXT = "the memory's translation was made for another context"
    CASE = "the memory has this text only in other capitals"
    FILLED = "numbers or placeholders were changed in the memory's translation"
    TAGS = "the memory's translation has other tags, so the machine placed these"
    FRAME = "the memory's translation lacks this text's access key, ending, code or plural forms"
    SCRIPT = "the memory's translation was converted to traditional characters"


class Query(NamedTuple):
    """A text to look up."""

    source: Template
    key: str  # its `sentence_key`
    context: Context


@dataclass(frozen=True)
class Match:
    """An entry whose translation has been made to fit a query."""

    entry: Entry
    target: Template
    doubts: tuple[Doubt, ...] = ()

    @property
    def has_tags_placed(self) -> bool:
        return Doubt.TAGS not in self.doubts

    def doubted(self, doubt: Doubt) -> "Match":
        return replace(self, doubts=(*self.doubts, doubt))


def best_match(
    query: Query,
    entries: Sequence[Entry],
    language: Language,
    *,
    is_usable: Callable[[Match], bool],
) -> Match | None:
    """The closest source wins, then the same context, and then the newest decision.

    `entries` have the query's skeleton, and the later ones were read later.
    """
    same = [entry for entry in entries if entry.key == query.key]
    others = [entry for entry in entries if entry.key != query.key][-_MOST_WITH_OTHER_VALUES:]
    fitted = list(filter(None, (_fit(entry, query, language) for entry in (*others, *same))))

    def closeness(match: Match) -> tuple[bool, ...]:
        return (
            match.entry.target_language == TRADITIONAL,  # these are found only if that is wanted
            *(doubt not in match.doubts for doubt in (Doubt.FILLED, Doubt.CASE, Doubt.TAGS)),
            match.entry.context_name == query.context.name,
            not match.entry.context_name,
            not match.entry.is_aligned,
        )

    for _, equals in groupby(sorted(fitted, key=closeness, reverse=True), closeness):
        if usable := list(filter(is_usable, equals)):
            match = _decide(usable, query)
            is_disputed = any(_disputes(other, match) for other in fitted)
            return match.doubted(Doubt.CONFLICT) if is_disputed and not match.doubts else match
    return None


def _decide(matches: Sequence[Match], query: Query) -> Match:
    """A correction settles a conflict. So does an entry for this very place in a file."""
    placed = [m for m in matches if m.entry.context_key == query.context.key != ""]
    if (newest := _newest(matches)).entry.is_correction:
        # Where the file tells two uses apart, a correction may have been meant for the other.
        has_rivals = len({m.target for m in matches if not m.entry.is_correction}) > 1
        is_overruled = has_rivals and placed and all(m.target != newest.target for m in placed)
        return newest.doubted(Doubt.CONFLICT) if is_overruled else newest
    matches = placed or matches
    matches = [m for m in matches if m.entry.source_template.parts == query.source.parts] or matches
    newest = _newest(matches)
    if len({match.target.write().strip() for match in matches}) > 1:
        return newest.doubted(Doubt.CONFLICT)
    return newest


def _disputes(other: Match, match: Match) -> bool:
    """A later correction with no context may or may not have been meant for this one."""
    is_general = other.entry.is_correction and not other.entry.context_name
    is_later = other.entry.recency > match.entry.recency and other.target != match.target
    return is_general and is_later and other.doubts == (Doubt.CONTEXT,)


def _newest(matches: Sequence[Match]) -> Match:
    """Among entries without dates, the commonest translation, and then the last."""
    counts: Counter[Template] = Counter()
    for match in matches:
        counts[match.target] += match.entry.count
    return max(
        reversed(matches), key=lambda m: (m.entry.recency, m.entry.is_correction, counts[m.target])
    )


def _fit(entry: Entry, query: Query, language: Language) -> Match | None:
    source, target, wanted = entry.source_template, entry.target_template, query.source
    doubts = [Doubt.ALIGNED] if entry.is_aligned else []
    if query.context.name and entry.context_name != query.context.name:
        doubts.append(Doubt.CONTEXT)
    if _breaks(source) != _breaks(wanted):
        if any(_breaks(wanted)):
            return None
        target = on_one_line(target)
    likeness = compare(source, wanted, language)
    filled = fill(target, source.slots, wanted.slots) if likeness else None
    if filled is None and any(slot.is_tag for slot in (*source.slots, *wanted.slots)):
        source, target, wanted = _without_tags(source, target, wanted)
        likeness = compare(source, wanted, language)
        filled = fill(target, source.slots, wanted.slots) if likeness else None
        doubts.append(Doubt.TAGS)
    if filled is None:
        return None
    if likeness == Likeness.SAME_BUT_FOR_CASE:
        doubts.append(Doubt.CASE)
    if not all(map(is_unchanged, source.slots, wanted.slots)):
        doubts.append(Doubt.FILLED)
    if _edges(source) != _edges(wanted):
        filled = with_edges(filled, *_edges(wanted))
    return Match(entry, replace(filled, line_breaks=wanted.line_breaks), tuple(doubts))


def _without_tags(source: Template, target: Template, wanted: Template) -> list[Template]:
    """What only looks like a tag, as the <Enter> that a translator added does, stays."""
    names = {slot.tag_name for slot in (*source.slots, *wanted.slots)}

    def is_markup(slot: Slot) -> bool:
        return slot.kind == SlotKind.CODE or (slot.is_tag and slot.tag_name in names)

    return [template.without(is_markup) for template in (source, target, wanted)]


def _breaks(template: Template) -> tuple[int, int]:
    text = "x".join(template.parts).strip()
    return text.count("\n"), text.count("\t")


def _edges(template: Template) -> tuple[str, str]:
    text = "x".join(template.parts)
    return text[: len(text) - len(text.lstrip())], text[len(text.rstrip()) :]


def with_edges(template: Template, before: str, after: str) -> Template:
    """Changes the white space around it."""
    parts = list(template.parts)
    parts[0] = parts[0].lstrip()
    parts[-1] = parts[-1].rstrip() + after
    parts[0] = before + parts[0]
    return replace(template, parts=tuple(parts))


def on_one_line(template: Template) -> Template:
    return replace(template, parts=tuple(_BREAK.sub(" ", part) for part in template.parts))
