"""A text as fixed wording with slots between: its numbers, placeholders, tags and inline codes."""

import html
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple, Self

import regex

from tilmach_common.text.inline_tags import TAG
from tilmach_common.text.words import ADDRESS, NUMBER, PLACEHOLDER

# Weblate sends each placeholder and tag as [X0X], with its offset for the 0.
_SLOT = regex.compile(
    rf"(?P<fixed>%%|&#?\w{{2,8}};|{ADDRESS})|(?P<tag>{TAG.pattern})"
    rf"|(?P<placeholder>\[X\d{{1,6}}X\]|{PLACEHOLDER})|(?<![\p{{Latin}}\d])(?P<number>{NUMBER})"
)
_SLOT_SIGN = re.compile(r"[\d<%{$]")  # much quicker to rule out
_HTML_TAG = regex.compile(r"""(<[A-Za-z/!?](?:"[^"]*+"|'[^']*+'|[^<>])*+>)""")
_HTML_BREAK = regex.compile(r"<br\b", regex.IGNORECASE)
_TAG_NAME = regex.compile(r"<(?P<closes>/)?(?P<name>[^\s/>]+)")


class SlotKind(Enum):
    """What fills a slot."""

    NUMBER = auto()
    PLACEHOLDER = auto()
    TAG = auto()  # written in the text, as <Enter> or a catalogue's <b> is
    CODE = auto()  # markup, which is not part of the text and is never escaped


class Slot(NamedTuple):
    """A part of a text that a translation copies, and that can change while the rest stays."""

    kind: SlotKind
    text: str
    opening: str = ""  # of a tag that closes a pair
    is_paired: bool = False

    @property
    def is_tag(self) -> bool:
        return self.kind in (SlotKind.TAG, SlotKind.CODE)

    @property
    def tag_name(self) -> str:
        found = _TAG_NAME.match(self.text) if self.is_tag else None
        return found["name"].lower() if found else ""


@dataclass(frozen=True)
class Template:
    """There is a part of the wording before and after every slot, though it may be empty."""

    parts: tuple[str, ...]
    slots: tuple[Slot, ...]
    line_breaks: tuple[str, ...] = ()  # in HTML, how each line break of the wording was written

    @classmethod
    def of(cls, pieces: Iterable[str | Slot], line_breaks: Iterable[str] = ()) -> Self:
        """Finds the slots in each string."""
        parts, slots = [""], []
        for piece in pieces:
            for found in _split(piece) if isinstance(piece, str) else [piece]:
                if isinstance(found, str):
                    parts[-1] += found
                else:
                    slots.append(found)
                    parts.append("")
        return cls(tuple(parts), _with_pairs(slots), tuple(line_breaks))

    @classmethod
    def parse(cls, text: str, *, is_html: bool = False) -> Self:
        if not is_html:
            return cls.of([text])
        pieces: list[str | Slot] = []
        line_breaks = []
        for index, piece in enumerate(_HTML_TAG.split(text)):
            if index % 2 == 0:
                pieces.append(wording := html.unescape(piece))
                line_breaks += ["\n"] * wording.count("\n")
            elif _HTML_BREAK.match(piece):
                pieces.append("\n")
                line_breaks.append(piece)
            else:
                pieces.append(Slot(SlotKind.CODE, piece))
        return cls.of(pieces, line_breaks)

    @property
    def text(self) -> str:
        """Without its codes."""
        return self.without(lambda slot: slot.kind == SlotKind.CODE).write()

    def write(self, escape: Callable[[str], str] = str) -> str:
        """`escape` is applied to everything but the codes."""
        line_breaks = iter(self.line_breaks)

        def written(part: str) -> str:
            first, *lines = escape(part).split("\n")
            return first + "".join(next(line_breaks, "\n") + line for line in lines)

        result = written(self.parts[0])
        for slot, part in zip(self.slots, self.parts[1:], strict=True):
            result += slot.text if slot.kind == SlotKind.CODE else escape(slot.text)
            result += written(part)
        return result

    def without(self, is_unwanted: Callable[[Slot], bool]) -> "Template":
        parts, slots = [self.parts[0]], []
        for slot, part in zip(self.slots, self.parts[1:], strict=True):
            if not is_unwanted(slot):
                slots.append(slot)
                parts.append(part)
            elif parts[-1].endswith(" "):
                parts[-1] += part.removeprefix(" ")
            else:
                parts[-1] += part
        return Template(tuple(parts), tuple(slots), self.line_breaks)


def _split(text: str) -> Iterator[str | Slot]:
    done = 0
    for found in _SLOT.finditer(text) if _SLOT_SIGN.search(text) else ():
        if not found["fixed"]:
            kind = next(kind for kind in SlotKind if found[kind.name.lower()])
            yield from (text[done : found.start()], Slot(kind, found[0]))
            done = found.end()
    yield text[done:]


def _with_pairs(slots: list[Slot]) -> tuple[Slot, ...]:
    """Tells each closing tag what it closes, since </a> alone does not say which link ends."""
    waiting: dict[str, list[int]] = {}
    for index, slot in enumerate(slots):
        if not (name := slot.tag_name) or slot.is_paired or slot.text.endswith("/>"):
            continue
        if not slot.text.startswith("</"):
            waiting.setdefault(name, []).append(index)
        elif waiting.get(name):
            opening = waiting[name].pop()
            slots[opening] = slots[opening]._replace(is_paired=True)
            slots[index] = slot._replace(opening=slots[opening].text, is_paired=True)
    return tuple(slots)
