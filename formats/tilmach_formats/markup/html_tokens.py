"""Cuts HTML into tokens as browsers do, each with its place, and says which are to be kept."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import regex
import turbohtml
from turbohtml import TokenType

from tilmach_common.text.codes import TEMPLATE_TAG
from tilmach_formats.markup.layout import Kind

VOID = frozenset(
    {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source"}
    | {"track", "wbr"}
)
_RAW_TEXT = frozenset(("script", "style", "textarea", "xmp", "plaintext"))
_KEPT = _RAW_TEXT | {"code", "kbd", "math", "pre", "samp", "svg", "var"}
# A browser reads their content as markup only where it lacks the feature.
_FALLBACKS = frozenset(("iframe", "noembed", "noframes", "noscript"))
_MAY_KEEP = re.compile(f"translate|<(?:{'|'.join(sorted(_KEPT))})", re.IGNORECASE)
_UNFINISHED_TAG = re.compile("</?[A-Za-z]")
_TEMPLATE_TAG = regex.compile(TEMPLATE_TAG)


class Token(NamedTuple):
    """A tag, a comment or all the text between two of them. Tokens join back to their source."""

    kind: Kind
    start: int
    raw: str
    name: str = ""  # empty for text and comments
    # The name of the element that forbids translating it, which may be itself.
    kept_by: str = ""
    translate: bool | None = None  # what a start tag itself says


def html_tokens(source: str) -> Iterator[Token]:
    # With no line breaks, a token's column is its offset.
    line = source.replace("\r", " ").replace("\n", " ")
    # No browser sees a template's code, so the quotes and angle brackets in it are not markup.
    line = _TEMPLATE_TAG.sub(lambda tag: "_" * len(tag[0]), line)
    tokens = _tokens(source, line, 0, len(source))
    if not _MAY_KEEP.search(source):
        return tokens
    keepers = _keepers(tokens)
    tokens = _tokens(source, line, 0, len(source))
    return (
        token._replace(kept_by=keeper) if keeper else token
        for token, keeper in zip(tokens, keepers, strict=True)
    )


def _tokens(source: str, line: str, start: int, end: int, depth: int = 0) -> Iterator[Token]:
    done, opened = start, ""

    def text(stop: int) -> Iterator[Token]:
        if opened in _FALLBACKS and depth < len(_FALLBACKS):
            yield from _tokens(source, line, done, stop, depth + 1)
        elif done < stop:
            yield Token(Kind.TEXT, done, source[done:stop])

    for tag in turbohtml.tokenize(line[start:end], capture_source=True):
        if (sort := tag.type) is TokenType.TEXT:
            continue
        place = start + tag.col
        if done < place:
            yield from text(place)
        done, name = place + len(tag.source or ""), tag.tag or ""
        raw = source[place:done]
        if sort is TokenType.START_TAG:
            is_empty = name in VOID or (tag.self_closing and name not in _RAW_TEXT)
            kind = Kind.EMPTY if is_empty else Kind.OPEN
            yield Token(kind, place, raw, name, "", _translate_of(tag, name))
        else:
            yield Token(Kind.CLOSE if name else Kind.EMPTY, place, raw, name)
        opened = name if sort is TokenType.START_TAG else ""
    unfinished = None if opened in _RAW_TEXT else _UNFINISHED_TAG.search(line, done, end)
    yield from text(unfinished.start() if unfinished else end)
    if unfinished:
        yield Token(Kind.EMPTY, unfinished.start(), source[unfinished.start() : end])


def _translate_of(tag: turbohtml.Token, name: str) -> bool | None:
    said = (tag.attr("translate") or "").lower()
    if said == "no" or "notranslate" in (tag.attr("class") or "").lower().split():
        return False
    if said == "yes" and name not in _RAW_TEXT:
        return True
    return False if name in _KEPT else None


def _keepers(tokens: Iterator[Token]) -> list[str]:
    """For each token, the name of the element that keeps it.

    Only the parser's tree tells where an unclosed element ends. It has no places for text, so it
    is built from an outline: one token a line, and each text replaced by its index.
    """
    outline: list[str] = []
    choices: dict[int, bool] = {}
    keepers: list[str] = []
    for index, token in enumerate(tokens):
        outline.append(_outlined(token, index))
        if token.translate is not None:
            choices[index] = token.translate
        keepers.append(token.name if token.translate is False else "")
    if not choices:
        return keepers
    tree = turbohtml.parse("".join(outline))
    del outline
    stack = [(iter(tree), "")]
    while stack:
        children, keeper = stack[-1]
        if (node := next(children, None)) is None:
            stack.pop()
        elif isinstance(node, turbohtml.Text):
            for number in node.data.split() if keeper else ():
                if number.isdecimal():
                    keepers[int(number)] = keeper
        else:
            if isinstance(node, turbohtml.Element) and (line := node.source_line):
                if line - 1 in choices:
                    keeper = "" if choices[line - 1] else keeper or node.tag
                keepers[line - 1] = keepers[line - 1] or keeper
            stack.append((iter(node), keeper))
    return keepers


def _outlined(token: Token, index: int) -> str:
    if token.kind is Kind.TEXT:
        return "\n" if token.raw.isspace() else f"{index}\n"
    if not token.name or token.name in _FALLBACKS or token.name == "frameset":
        return "\n"
    if token.kind is Kind.CLOSE:
        return f"</{token.name}\n>"
    if token.kind is Kind.EMPTY and token.name not in VOID:
        return f"<{token.name}\n></{token.name}>"
    return f"<{token.name}\n>"
