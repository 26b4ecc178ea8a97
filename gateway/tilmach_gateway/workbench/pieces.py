"""Cuts a segment into its text and its tags, and finds which tags are pairs."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tilmach_common.text.inline_tags import TAG, separates_words
from tilmach_formats.markup.inline import BETWEEN_WORDS, BREAK, UNSEEN
from tilmach_formats.markup.layout import Kind

CODE = "code"  # the name of a placeholder that stands in for a format's own syntax

_STAND_IN = re.compile(r"\{c\d+\}")
_NUMBERED_TAG = re.compile(r"<(?P<closes>/)?(?P<name>\w+)(?: id=\d+)?>")
# Languages differ in their number of branches, so a translation need not have as many tags.
_ICU_CHOICE = re.compile(r"\{\s*\w+\s*,\s*(?:plural|select)")


class Piece(NamedTuple):
    """A tag, or the text between two."""

    kind: Kind
    start: int
    raw: str
    name: str = ""
    partner: int | None = None  # the index of the other tag of its pair

    @property
    def end(self) -> int:
        return self.start + len(self.raw)


def has_choices(text: str) -> bool:
    return bool(_ICU_CHOICE.search(text))


def pieces_of(text: str, *, is_html: bool) -> list[Piece]:
    """What only looks like a tag, as a lone <Enter> or <file> in plain text does, is text."""
    pieces: list[Piece] = []
    done = 0
    for tag in _numbered_tags(text) if is_html else _written_tags(text):
        pieces += _text_pieces(text[done : tag.start], done)
        pieces.append(tag)
        done = tag.end
    pieces += _text_pieces(text[done:], done)
    _pair(pieces)
    return [_as_lone(piece) if piece.partner is None else piece for piece in pieces]


def _numbered_tags(text: str) -> Iterator[Piece]:
    for tag in _NUMBERED_TAG.finditer(text):
        kind = Kind.EMPTY if tag["name"] in (BETWEEN_WORDS, BREAK, UNSEEN) else Kind.OPEN
        yield Piece(Kind.CLOSE if tag["closes"] else kind, tag.start(), tag[0], tag["name"])


def _written_tags(text: str) -> Iterator[Piece]:
    for tag in TAG.finditer(text) if "<" in text else ():
        kind = Kind.CLOSE if tag["closes"] else Kind.EMPTY if tag["empty"] else Kind.OPEN
        yield Piece(kind, tag.start(), tag[0], tag["name"].lower())


def _text_pieces(text: str, start: int) -> Iterator[Piece]:
    done = 0
    for code in _STAND_IN.finditer(text):
        if code.start() > done:
            yield Piece(Kind.TEXT, start + done, text[done : code.start()])
        yield Piece(Kind.EMPTY, start + code.start(), code[0], CODE)
        done = code.end()
    if done < len(text):
        yield Piece(Kind.TEXT, start + done, text[done:])


def _pair(pieces: list[Piece]) -> None:
    waiting: list[int] = []
    unclosed: dict[str, int] = {}  # how many of `waiting` have each name
    for index, piece in enumerate(pieces):
        if piece.kind is Kind.OPEN:
            waiting.append(index)
            unclosed[piece.name] = unclosed.get(piece.name, 0) + 1
        elif piece.kind is Kind.CLOSE and unclosed.get(piece.name):
            while True:
                opening = waiting.pop()
                unclosed[pieces[opening].name] -= 1
                if pieces[opening].name == piece.name:
                    break
            pieces[opening] = pieces[opening]._replace(partner=index)
            pieces[index] = piece._replace(partner=opening)


def _as_lone(piece: Piece) -> Piece:
    if piece.kind in (Kind.TEXT, Kind.EMPTY):
        return piece
    tag = TAG.fullmatch(piece.raw)
    is_markup = tag and (separates_words(tag) or "=" in piece.raw)
    return piece._replace(kind=Kind.EMPTY if is_markup else Kind.TEXT)
