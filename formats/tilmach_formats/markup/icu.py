"""Takes ICU's plural and select syntax out of a message, and writes it for the target language."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import regex

from tilmach_common.text.cldr import plural_categories
from tilmach_formats.markup.layout import Kind, Piece, raw_of, split_pieces, text_of

Part = str | Sequence[Piece]  # syntax that is written as it is, or text to translate

ARGUMENT = regex.compile(
    r"\{\s*[\w.]{1,64}\s*,\s*(?P<kind>plural|selectordinal|select)\s*,(?:\s*offset:\s*\d+)?"
)

_SELECTOR = regex.compile(r"\s*+(?P<name>=?[\w-]{1,64})\s*+\{|\s*+\}")
_BRACE = regex.compile(r"'[{}]'|[{}]")
_QUOTED = regex.compile(r"''|'[{}#][^']{0,80}+'")
_DEEPEST = 3
_LONGEST_MESSAGE = 2_000  # characters; each branch may be written for six categories


class _Argument(NamedTuple):
    start: int
    end: int
    head: str
    kind: str
    branches: dict[str, tuple[int, int]]


def expand(pieces: Sequence[Piece], target: str, depth: int = 0) -> Iterator[Part]:
    """The text around a lone argument moves into each branch, so that sentences stay whole."""
    text = text_of(pieces)
    is_too_large = depth == _DEEPEST or len(text) > _LONGEST_MESSAGE
    arguments = [] if is_too_large else list(_arguments(text))
    if not arguments:
        yield _unquoted(pieces) if depth else pieces
        return
    around = split_pieces(pieces, [end for a in arguments for end in (a.start, a.end)])[::2]
    before: list[Piece] = []
    after: list[Piece] = []
    if len(arguments) == 1 and "#" not in text_of(around[0] + around[1]):
        (before, after), around = around, [[], []]
    for argument, outside in zip(arguments, around, strict=False):
        yield from (_unquoted(outside), argument.head)
        for selector, span in _for_target(argument, target).items():
            yield f" {selector} {{"
            yield from expand(before + split_pieces(pieces, span)[1] + after, target, depth + 1)
            yield "}"
        yield "}"
    yield _unquoted(around[-1])


def escape(text: str) -> str:
    """Doubles each apostrophe that would start a quotation."""
    return regex.sub(r"'(?=[{}#']|$)", "''", text)


def _unquoted(pieces: Sequence[Piece]) -> list[Piece]:
    """Two apostrophes are read as one, and quoted syntax is kept as a tag would be."""
    spans = [match.span() for match in _QUOTED.finditer(text_of(pieces))]
    result: list[Piece] = []
    for index, part in enumerate(split_pieces(pieces, [end for span in spans for end in span])):
        if index % 2 and part and all(piece.kind == Kind.TEXT for piece in part):
            kind, text = (Kind.TEXT, "'") if text_of(part) == "''" else (Kind.EMPTY, "")
            result.append(Piece(kind, part[0].start, raw_of(part), text))
        else:
            result += part
    return result


def _arguments(text: str) -> Iterator[_Argument]:
    """The outermost ones, up to the first that is not well formed."""
    place = 0
    while head := ARGUMENT.search(text, place):
        branches, place = {}, head.end()
        while (selector := _SELECTOR.match(text, place)) and selector["name"]:
            if (end := _closing_brace(text, selector.end())) is None:
                return
            branches[selector["name"]], place = (selector.end(), end), end + 1
        if not selector or not branches:
            return
        place = selector.end()
        yield _Argument(head.start(), place, head[0], head["kind"], branches)


def _closing_brace(text: str, start: int) -> int | None:
    depth = 1
    for brace in _BRACE.finditer(text, start):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if not depth:
            return brace.start()
    return None


def _for_target(argument: _Argument, target: str) -> dict[str, tuple[int, int]]:
    """Exact cases stay. Each category of the target takes the source's own, or else its other."""
    branches = argument.branches
    if argument.kind == "select" or "other" not in branches:
        return branches
    if not (wanted := plural_categories(target, ordinal=argument.kind != "plural")):
        return branches
    exact = {name: span for name, span in branches.items() if name.startswith("=")}
    return exact | {name: branches.get(name, branches["other"]) for name in wanted}
