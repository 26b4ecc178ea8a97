"""Shows a row's markup as short numbered tokens, and turns what was typed into sound markup.

A pair is written ⟦1›so‹1⟧, and a tag that stands alone as ⟦2⟧. These marks are mirrored in
right-to-left text, so each still points at its words.
"""

import html
import re
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from tilmach_formats.markup.inline import BREAK
from tilmach_formats.markup.layout import Kind
from tilmach_gateway.workbench.pieces import Piece, has_choices, pieces_of
from tilmach_gateway.workbench.rows import TagLabel

TOKEN = re.compile(r"(⟦\d{1,6}[›⟧]|‹\d{1,6}⟧)")

_LINE_BREAKS = re.compile(r"[\r\n\x85\u2028\u2029]+")


@dataclass(frozen=True, eq=False)
class _Tag:
    """Pairs with nothing between them, such as a link and its underline, are one tag."""

    number: int
    name: str
    opening: str
    closing: str  # empty if it stands alone
    parent: "_Tag | None"

    @property
    def tokens(self) -> tuple[str, ...]:
        return (f"⟦{self.number}›", f"‹{self.number}⟧") if self.closing else (f"⟦{self.number}⟧",)

    def is_inside(self, other: "_Tag") -> bool:
        parent = self.parent
        while parent and parent is not other:
            parent = parent.parent
        return parent is other


class Written(NamedTuple):
    """A translation in the document's format, with the tokens that had to be put right for it."""

    raw: str
    missing: list[str]
    misplaced: list[str]

    @property
    def is_sound(self) -> bool:
        return not (self.missing or self.misplaced)


class Tags:
    """The tags of one source."""

    def __init__(self, source: str, *, is_html: bool) -> None:
        self._source, self._is_html = source, is_html
        self._is_all_text = not is_html and has_choices(source)
        self._tags: list[_Tag] = []
        # Each opening tag as it is written. None is for the outer pairs of a joined tag.
        self._openings: list[tuple[str, _Tag | None]] = []
        self._number_tags(self._pieces(source))

    @property
    def labels(self) -> tuple[TagLabel, ...]:
        return tuple(TagLabel(tag.tokens, tag.name) for tag in self._tags)

    def shown(self, raw: str) -> str:
        """The source or a translation of it, as the editor shows it."""
        return "".join(text for _, text in self._shown_pieces(raw))

    def place(self, offset: int) -> int:
        """Where a place in the source is in its shown form."""
        place = 0
        for piece, text in self._shown_pieces(self._source):
            if offset < piece.end:
                start = piece.raw[: offset - piece.start] if piece.kind is Kind.TEXT else ""
                return place + len(self._unescaped(start))
            place += len(text)
        return place

    def without(self, typed: str) -> str:
        """Only the words. A tag that stands alone parts them."""

        def gap(token: re.Match[str]) -> str:
            if token[0] in self._source:
                return token[0]
            return " " if token[0][0] + token[0][-1] == "⟦⟧" else ""

        return re.sub(" {2,}", " ", TOKEN.sub(gap, typed)).strip()

    def written(self, typed: str) -> Written:
        """Whatever was typed, the result has each tag once, and its pairs nest as a file needs.

        A tag that is missing or out of place goes to the end, around no words.
        """
        if "\n" not in self._source:  # in most formats, a new line would begin another text
            typed = _LINE_BREAKS.sub(" ", typed)
        by_token = {token: tag for tag in self._tags for token in tag.tokens}
        # Breaks may begin and end a field, so they keep their order.
        breaks = deque(tag for tag in self._tags if tag.name == BREAK and not tag.closing)
        parts, misplaced = [], []
        inside: list[_Tag] = []
        used: set[_Tag] = set()
        done = 0
        for index, part in enumerate(TOKEN.split(typed)):
            done += len(part)
            tag = by_token.get(part)
            if index % 2 == 0 or part in self._source:
                parts.append(html.escape(part, quote=False) if self._is_html else part)
            elif tag is None:
                misplaced.append(part)
            elif tag in inside and part == tag.tokens[1]:
                while (last := inside.pop()) is not tag:
                    parts.append(last.closing)
                    misplaced.append(last.tokens[1])
                parts.append(tag.closing)
            elif tag in used or part != tag.tokens[0]:
                misplaced.append(part)
            elif not tag.closing:
                if tag.name == BREAK and (expected := breaks.popleft()) is not tag:
                    misplaced.append(part)
                    tag = expected
                parts.append(tag.opening)
                used.add(tag)
            elif typed.find(tag.tokens[1], done) < 0 or (inside and not tag.is_inside(inside[-1])):
                misplaced.append(part)
            else:
                parts.append(tag.opening)
                inside.append(tag)
                used.add(tag)
        parts += (tag.opening + tag.closing for tag in self._tags if tag not in used)
        missing = [token for token in by_token if token not in typed]
        # The other half of a pair that lacks one is not at fault.
        halves = {token for lost in missing for token in by_token[lost].tokens}
        misplaced = [token for token in dict.fromkeys(misplaced) if token not in halves]
        return Written("".join(parts), missing, misplaced)

    def _pieces(self, text: str) -> list[Piece]:
        if self._is_all_text:
            return [Piece(Kind.TEXT, 0, text)]
        return pieces_of(text, is_html=self._is_html)

    def _number_tags(self, pieces: list[Piece]) -> None:
        # A source may itself have text that looks like a token.
        taken = {int(token[1:-1]) for token in TOKEN.findall(self._source)}
        inside: list[tuple[_Tag, int]] = []  # each with the index of its end
        around: list[Piece] = []  # pairs that hold only the next one
        number = 0
        for index, piece in enumerate(pieces):
            if inside and inside[-1][1] == index:
                inside.pop()
            if piece.kind not in (Kind.OPEN, Kind.EMPTY):
                continue
            if piece.partner and index < piece.partner - 1 == pieces[index + 1].partner:
                around.append(piece)
                self._openings.append((piece.raw, None))
                continue
            number += 1
            while number in taken:
                number += 1
            layers, around = [*around, piece], []
            closings = (pieces[layer.partner].raw for layer in layers[::-1] if layer.partner)
            opening = "".join(layer.raw for layer in layers)
            parent = inside[-1][0] if inside else None
            tag = _Tag(number, layers[0].name, opening, "".join(closings), parent)
            self._tags.append(tag)
            self._openings.append((piece.raw, tag))
            if piece.partner:
                inside.append((tag, piece.partner))

    def _shown_pieces(self, raw: str) -> Iterator[tuple[Piece, str]]:
        """A tag that the source lacks is dropped from HTML, and is text in any other format."""
        unused: defaultdict[str, deque[_Tag | None]] = defaultdict(deque)
        for opening, known in self._openings:
            unused[opening].append(known)
        closings: dict[int, str] = {}
        for index, piece in enumerate(self._pieces(raw)):
            if piece.kind is Kind.TEXT:
                yield piece, self._unescaped(piece.raw)
            elif index in closings:
                yield piece, closings[index]
            elif piece.kind is not Kind.CLOSE and unused[piece.raw]:
                tag = unused[piece.raw].popleft()
                if piece.partner:
                    closings[piece.partner] = tag.tokens[-1] if tag and tag.closing else ""
                yield piece, tag.tokens[0] if tag else ""
            else:
                yield piece, "" if self._is_html else piece.raw

    def _unescaped(self, text: str) -> str:
        return html.unescape(text) if self._is_html else text
