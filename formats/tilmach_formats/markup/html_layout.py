"""Finds the text of an HTML page or fragment. All else is kept letter for letter."""

import html
from collections.abc import Iterator

import regex

from tilmach_formats.markup.layout import Kind, Layout, Line, Piece, with_word_breaks

# Parsers rewrite what they read, and html.parser takes quadratic time on unclosed tags. Each
# choice here may run to the end of the text, so none is tried twice.
_MARKUP = regex.compile(
    r"<!--.*?(?:-->|\Z)|<[!?][^>]*+>?|<(?P<closes>/)?(?P<name>[A-Za-z][^\s/>]*+)"
    r"""(?:=\s*+"[^"]*+"?|=\s*+'[^']*+'?|[^>])*+>?""",
    regex.DOTALL,
)
_NOT_FOR_TRANSLATION = regex.compile(
    r"""\stranslate\s*=\s*["']?no\b|\sclass\s*=\s*["']?[\w -]*?\bnotranslate\b""", regex.IGNORECASE
)
_INLINE = frozenset(
    [
        "a",
        "abbr",
        "b",
        "bdi",
        "bdo",
        "big",
        "cite",
        "code",
        "data",
        "del",
        "dfn",
        "em",
        "font",
        "i",
        "img",
        "input",
        "ins",
        "kbd",
        "label",
        "mark",
        "math",
        "nobr",
        "q",
        "s",
        "samp",
        "small",
        "span",
        "strike",
        "strong",
        "sub",
        "sup",
        "svg",
        "time",
        "tt",
        "u",
        "var",
        "wbr",
    ]
)
_VOID = frozenset(
    [
        "area",
        "base",
        "br",
        "col",
        "embed",
        "hr",
        "img",
        "input",
        "link",
        "meta",
        "source",
        "track",
        "wbr",
    ]
)
_RAW_TEXT = frozenset(("script", "style", "textarea"))
_KEPT = _RAW_TEXT | {"code", "kbd", "math", "pre", "samp", "svg", "var"}


def html_layout(source: str) -> Layout:
    lines, done = [], 0
    for run in text_runs(source):
        lines.append(Line.of(source[done : run[0].start], with_word_breaks(run)))
        done = run[-1].start + len(run[-1].raw)
    return Layout(lines, source[done:], is_html=True)


def text_runs(source: str) -> Iterator[list[Piece]]:
    """Each stretch of text and inline tags between two blocks, without the space around it."""
    run: list[Piece] = []
    for piece in (*_pieces(source), None):
        if piece and (not piece.name or piece.name in _INLINE):
            run.append(piece)
            continue
        solid = [index for index, each in enumerate(run) if not each.raw.isspace()]
        if any(each.text.strip() for each in run):
            yield run[solid[0] : solid[-1] + 1]
        run = []


def _pieces(source: str) -> Iterator[Piece]:
    place = 0
    while tag := _MARKUP.search(source, place):
        yield from _text(source, place, tag.start())
        name, place = (tag["name"] or "").lower(), tag.end()
        if tag["closes"]:
            yield Piece(Kind.CLOSE, tag.start(), tag[0], "", name)
        elif not name or name in _VOID or tag[0].endswith("/>"):
            yield Piece(Kind.EMPTY, tag.start(), tag[0], " " * (name not in ("", "wbr")), name)
        elif name in _KEPT or _NOT_FOR_TRANSLATION.search(tag[0]):
            place = _element_end(source, name, place)
            yield Piece(Kind.EMPTY, tag.start(), source[tag.start() : place], " ", name)
        else:
            yield Piece(Kind.OPEN, tag.start(), tag[0], "", name)
    yield from _text(source, place, len(source))


def _text(source: str, start: int, end: int) -> Iterator[Piece]:
    for part in regex.finditer(r"\s++|&#?\w++;?|[^\s&]++|&", source, pos=start, endpos=end):
        text = html.unescape(part[0][:64]) + part[0][64:]  # a number of any length may follow &#
        if "\n" in text or "\r" in text:  # a wrapped line, with its indent
            text = " " * len(text)
        yield Piece(Kind.TEXT, part.start(), part[0], text)


def _element_end(source: str, name: str, place: int) -> int:
    if name in _RAW_TEXT:
        closing = regex.compile(rf"</{name}[^>]*+>?", regex.IGNORECASE).search(source, place)
        return closing.end() if closing else len(source)
    depth = 1
    for tag in _MARKUP.finditer(source, place):
        if (tag["name"] or "").lower() == name and not tag[0].endswith("/>"):
            depth += -1 if tag["closes"] else 1
            if not depth:
                return tag.end()
    return len(source)
