"""Finds the text of an HTML page or fragment. All else is kept letter for letter."""

import html
import re
from collections import Counter
from collections.abc import Iterable, Iterator

from tilmach_common import limits
from tilmach_formats.document import check_count
from tilmach_formats.markup import templates
from tilmach_formats.markup.html_tokens import Token, html_tokens
from tilmach_formats.markup.layout import Kind, Layout, Line, Piece, with_word_breaks

_INLINE = frozenset(
    {"a", "abbr", "acronym", "b", "bdi", "bdo", "big", "cite", "code", "data", "del", "dfn", "em"}
    | {"font", "i", "img", "input", "ins", "kbd", "label", "mark", "math", "nobr", "q", "s"}
    | {"samp", "small", "span", "strike", "strong", "sub", "sup", "svg", "time", "tt", "u", "var"}
    | {"wbr"}
)
_PART_OF_TEXT = re.compile(r"\s++|&#?\w++;?|[^\s&]++(?: [^\s&]++)*+|&")
_ESCAPED = re.compile("[<>&]")
_LONGEST_REFERENCE = 64  # a number of any length may follow &#


def html_layout(source: str) -> Layout:
    lines, done = [], 0
    for pieces, is_text in html_runs(html_tokens(source)):
        if is_text:
            lines.append(Line.of(source[done : pieces[0].start], pieces))
            done = pieces[-1].start + len(pieces[-1].raw)
    return Layout(lines, source[done:], is_html=True)


def html_runs(tokens: Iterable[Token]) -> Iterator[tuple[list[Piece], bool]]:
    """All the pieces in groups, each with whether it is one to translate.

    Such a group is the text and inline tags between two blocks, without the space around them.
    """
    run: list[Piece] = []
    for piece in _pieces(tokens):
        if piece.name and piece.name not in _INLINE:
            yield from _trimmed(run)
            yield [piece], False
            run = []
        else:
            run.append(piece)
            # Each piece is at least one character.
            check_count("characters in one paragraph", len(run), limits.MAX_TEXT_CHARACTERS)
    yield from _trimmed(run)


def _trimmed(run: list[Piece]) -> Iterator[tuple[list[Piece], bool]]:
    if any(piece.text.strip() for piece in run):
        solid = [index for index, piece in enumerate(run) if not piece.raw.isspace()]
        yield run[: solid[0]], False
        yield with_word_breaks(run[solid[0] : solid[-1] + 1]), True
        yield run[solid[-1] + 1 :], False
    elif run:
        yield run, False


def _pieces(tokens: Iterable[Token]) -> Iterator[Piece]:
    """An element that is kept is one piece, with all that is in it."""
    kept: list[Token] = []
    unclosed = Counter[str]()
    for token in tokens:
        if kept and not _continues(token, unclosed):
            yield _whole(kept)
            kept, unclosed = [], Counter()
        if kept or token.kept_by:
            kept.append(token)
            unclosed[token.name] += (token.kind is Kind.OPEN) - (token.kind is Kind.CLOSE)
            if not unclosed[kept[0].name]:
                yield _whole(kept)
                kept, unclosed = [], Counter()
        elif token.kind is Kind.TEXT:
            yield from _text(token)
        else:
            parts_words = token.kind is Kind.EMPTY and token.name not in ("", "wbr")
            yield Piece(token.kind, token.start, token.raw, " " if parts_words else "", token.name)
    if kept:
        yield _whole(kept)


def _continues(token: Token, unclosed: Counter[str]) -> bool:
    if token.kind is Kind.CLOSE:
        return unclosed[token.name] > 0
    is_comment = token.kind is Kind.EMPTY and not token.name
    return bool(token.kept_by) or is_comment or token.raw.isspace()


def _whole(kept: list[Token]) -> Piece:
    raw = "".join(token.raw for token in kept)
    return Piece(Kind.EMPTY, kept[0].start, raw, " ", kept[0].name or kept[0].kept_by)


def _text(token: Token) -> Iterator[Piece]:
    """A template's tag that escaping would damage is a block, or a code if it prints a value."""
    done = 0
    tags = list(templates.TAG.finditer(token.raw)) if _ESCAPED.search(token.raw) else []
    controls = {tag.start() for tag in templates.control_tags(token.raw)} if tags else set()
    for tag in tags:
        if _ESCAPED.search(tag[0]):
            yield from _prose(token, done, tag.start())
            name = "template" if tag.start() in controls else "code"
            yield Piece(Kind.EMPTY, token.start + tag.start(), tag[0], " ", name)
            done = tag.end()
    yield from _prose(token, done, len(token.raw))


def _prose(token: Token, start: int, end: int) -> Iterator[Piece]:
    for part in _PART_OF_TEXT.finditer(token.raw, start, end):
        text = raw = part[0]
        if raw[0] == "&":
            text = html.unescape(raw[:_LONGEST_REFERENCE]) + raw[_LONGEST_REFERENCE:]
        if "\n" in text or "\r" in text:  # a wrapped line, with its indent
            text = " " * len(text)
        yield Piece(Kind.TEXT, token.start + part.start(), raw, text)
