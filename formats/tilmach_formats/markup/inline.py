"""Writes a segment's own inline elements as numbered HTML, and finds them in its translation."""

import html
import re
from collections.abc import Iterator
from typing import Generic, TypeVar

from tilmach_common import limits
from tilmach_formats.markup.layout import DEEPEST, Kind
from tilmach_formats.xml_files import xml_text

T = TypeVar("T")

SPAN, LINK, SUPERSCRIPT = "span", "a", "sup"  # elements around text
# An element with no text: between words, inside one, or between sentences.
BETWEEN_WORDS, UNSEEN, BREAK = "img", "wbr", "br"

_TAG = re.compile(r"<(\w+) id=(\d+)>|</\w+>|[^<]+")


class Inline(Generic[T]):
    """Builds the HTML of one segment, and keeps the file's element behind each tag."""

    def __init__(self) -> None:
        self._items: list[T] = []
        self._parts: list[str] = []
        self._open: list[str] = []
        self._texts: list[str] = []

    @property
    def html(self) -> str:
        return "".join(self._parts)

    @property
    def plain(self) -> str:
        return "".join(self._texts)

    def text(self, text: str) -> None:
        self._texts.append(text)
        self._parts.append(html.escape(text, quote=False))

    def open(self, item: T, tag: str = SPAN) -> None:
        self._open.append(tag)
        limits.check_limit("inline elements inside one another", len(self._open), DEEPEST)
        self.empty(item, tag)

    def close(self) -> None:
        self._parts.append(f"</{self._open.pop()}>")

    def empty(self, item: T, tag: str) -> None:
        self._parts.append(f"<{tag} id={len(self._items)}>")
        self._items.append(item)

    def read(self, translation: str) -> Iterator[tuple[Kind, str, T | None]]:
        for match in _TAG.finditer(translation):
            if match[1]:
                yield (
                    Kind.OPEN if match[1] in (SPAN, LINK, SUPERSCRIPT) else Kind.EMPTY,
                    "",
                    self._items[int(match[2])],
                )
            elif match[0].startswith("</"):
                yield Kind.CLOSE, "", None
            else:
                yield Kind.TEXT, xml_text(html.unescape(match[0])), None
