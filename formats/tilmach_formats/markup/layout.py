"""A text as lines to translate, each with its inline tags, and the markup between them."""

import html
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from tilmach_common.text.inline_tags import TAG, separates_words

DEEPEST = 32  # tags that are nested further are kept, but not paired


class Kind(Enum):
    """The sorts of piece."""

    TEXT = auto()
    OPEN = auto()
    CLOSE = auto()
    EMPTY = auto()


class Piece(NamedTuple):
    """A tag, or a stretch of text between tags."""

    kind: Kind
    start: int  # in the original
    raw: str
    text: str = ""  # what it adds to the line
    name: str = ""  # of its tag; a piece of text has one only if it stands in for that


@dataclass
class Mark:
    """A tag, or a pair of them around part of a line."""

    start: int
    end: int
    opening: str
    closing: str = ""
    children: list["Mark"] = field(default_factory=list)


@dataclass(frozen=True)
class Line:
    """A line or a paragraph to translate, without its tags."""

    before: str  # stays as it is
    text: str
    marks: list[Mark]
    pieces: Sequence[Piece]
    access_key: str = ""  # its sign and its letter, such as &F
    is_icu: bool = False  # whether it is part of an ICU message, in which an apostrophe can quote

    @cached_property
    def tag_places(self) -> list[int]:
        ends = accumulate(len(piece.text) for piece in self.pieces)
        return sorted(
            {end for end, p in zip(ends, self.pieces, strict=True) if p.kind != Kind.TEXT}
        )

    @cached_property
    def word_codes(self) -> dict[str, str]:
        """The tags that are translated as words, by their stand-ins in the text."""
        return {p.text: p.raw for p in self.pieces if p.kind == Kind.TEXT and p.name}

    @classmethod
    def of(cls, before: str, pieces: Sequence[Piece], access_key: str = "") -> "Line":
        pairs = _paired(pieces)
        stack, place = [Mark(0, 0, "")], 0
        for index, piece in enumerate(pieces):
            if piece.kind == Kind.CLOSE and index in pairs:
                mark = stack.pop()
                mark.end, mark.closing = place, piece.raw
            elif piece.kind != Kind.TEXT:
                mark = Mark(place, place, piece.raw)
                stack[-1].children.append(mark)
                if index in pairs:
                    stack.append(mark)
            place += len(piece.text)
        return cls(before, text_of(pieces), stack[0].children, pieces, access_key)


@dataclass(frozen=True)
class Layout:
    """A text's lines, from which its translation is put together again."""

    lines: list[Line]
    after: str = ""
    is_html: bool = False

    def escape(self, text: str) -> str:
        return html.escape(text, quote=False) if self.is_html else text

    @cached_property
    def plain(self) -> str:
        return "\n".join(line.text for line in self.lines)

    @cached_property
    def offsets(self) -> list[int]:
        """Where each line starts in `plain`."""
        return [0, *accumulate(len(line.text) + 1 for line in self.lines)]

    def original_span(self, start: int, end: int) -> tuple[int, int]:
        """Where a part of `plain` is in the original."""
        return self._original(start), self._original(end - 1) + 1

    def _original(self, place: int) -> int:
        places, pieces = self._index
        index = bisect_right(places, place) - 1
        return pieces[index].start + min(place - places[index], len(pieces[index].raw) - 1)

    @cached_property
    def _index(self) -> tuple[list[int], list[Piece]]:
        places, pieces, place = [], [], 0
        for line in self.lines:
            for piece in line.pieces:
                places.append(place)
                pieces.append(piece)
                place += len(piece.text)
            place += 1
        return places, pieces


def plain_layout(text: str) -> Layout:
    lines: list[Line] = []
    start = 0
    for line in text.split("\n"):
        lines.append(
            Line.of("\n" if lines else "", with_word_breaks(list(_plain_pieces(line, start))))
        )
        start += len(line) + 1
    return Layout(lines)


def _plain_pieces(line: str, offset: int) -> Iterable[Piece]:
    done = 0
    for tag in TAG.finditer(line):
        text = line[done : tag.start()]
        yield Piece(Kind.TEXT, offset + done, text, text)
        kind = Kind.CLOSE if tag["closes"] else Kind.EMPTY if tag["empty"] else Kind.OPEN
        yield Piece(
            kind, offset + tag.start(), tag[0], " " * separates_words(tag), tag["name"].lower()
        )
        done = tag.end()
    yield Piece(Kind.TEXT, offset + done, line[done:], line[done:])


def with_word_breaks(pieces: list[Piece]) -> list[Piece]:
    """Adds a space where tags alone part two words: between links, and before a footnote mark."""
    last_tag, text = "", ""
    for index, piece in enumerate(pieces):
        if piece.kind == Kind.OPEN and text[-1:].isalnum():
            is_footnote = piece.name == "sup" and len(text) > 2 and text[-3:].isalpha()
            if (piece.name, last_tag) == ("a", "a") or (is_footnote and text[-1] < "\u0250"):
                pieces[index] = piece._replace(text=" ")
        if pieces[index].text:
            last_tag, text = "", pieces[index].text
        elif piece.kind == Kind.CLOSE and piece.name == "a":
            last_tag = "a"
    return pieces


def split_pieces(pieces: Sequence[Piece], cuts: Sequence[int]) -> list[list[Piece]]:
    """Cuts a line at rising places of its text. A tag at a cut goes with the text that it holds."""
    parts: list[list[Piece]] = [[] for _ in range(len(cuts) + 1)]
    place, part = 0, 0
    for piece in pieces:
        start, end = place, place + len(piece.text)
        # Never back to an earlier part, which would turn an empty pair inside out.
        part = max(part, (bisect_left if piece.kind == Kind.CLOSE else bisect_right)(cuts, start))
        if piece.kind == Kind.TEXT and len(piece.raw) == len(piece.text) and not piece.name:
            while part < len(cuts) and cuts[part] < end:
                parts[part].append(_cut(piece, place - start, cuts[part] - start))
                place, part = cuts[part], part + 1
            parts[part].append(_cut(piece, place - start, end - start))
        else:
            parts[part].append(piece)
        place = end
    return parts


def text_of(pieces: Iterable[Piece]) -> str:
    return "".join(piece.text for piece in pieces)


def raw_of(pieces: Iterable[Piece]) -> str:
    return "".join(piece.raw for piece in pieces)


def _cut(piece: Piece, start: int, end: int) -> Piece:
    return Piece(Kind.TEXT, piece.start + start, piece.raw[start:end], piece.text[start:end])


def _paired(pieces: Sequence[Piece]) -> set[int]:
    """The indexes of the tags that open and close in good order."""
    pairs: set[int] = set()
    waiting: list[int] = []
    for index, piece in enumerate(pieces):
        if piece.kind == Kind.OPEN and len(waiting) < DEEPEST:
            waiting.append(index)
        elif piece.kind == Kind.CLOSE and any(pieces[i].name == piece.name for i in waiting):
            while pieces[opening := waiting.pop()].name != piece.name:
                pass
            pairs |= {opening, index}
    return pairs
