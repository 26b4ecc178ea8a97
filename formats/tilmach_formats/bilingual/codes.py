"""The text of an XLIFF or TMX segment, with its inline codes."""

import copy
import html
import re
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from tilmach_common.text.inline_tags import TAG
from tilmach_formats.markup.inline import BETWEEN_WORDS, BREAK, SPAN, UNSEEN, Inline
from tilmach_formats.markup.layout import DEEPEST, Kind
from tilmach_formats.xml_files import Element, local_name

_AROUND_TEXT = frozenset(("g", "hi", "mrk", "pc"))  # the others hold native codes, or nothing
_STANDALONE = frozenset(("ph", "x"))
_LINE_BREAKS = ("lb", "xlf:lb", "x-br")
_BEGINNINGS = {"bpt": "ept", "bx": "ex", "sc": "ec", "sm": "em"}  # with what ends each
_PAIRING_ATTRIBUTES = ("i", "id", "rid", "startRef")
# Trados's and memoQ's marks of a review. They are no part of the text.
_DELETED = ("x-sdl-deleted", "x-sdl-feedback-deleted", "x-sdl-location")
_REMARKS = (
    "seg",
    "x-sdl-added",
    "x-sdl-comment",
    "x-sdl-feedback",
    "x-mq-tc",
    "x-mq-range",
    "comment",
)
_BLOCK_TAG = re.compile(
    r"</?(?:p|br|hr|div|[uod]l|li|d[dt]|h[1-6]|t(?:able|head|body|[rdh])|title|blockquote)[\s/>]",
    re.IGNORECASE,
)
_NUMBERED = re.compile(r"<(\w+) id=(\d+)>|</\w+>")


class Code(NamedTuple):
    """An element of the file, or markup that is written as text: a tag or a line break."""

    tag: str  # that stands for it in the HTML
    beginning: Element | str
    end: Element | str | None = None  # of a pair that is not one element around its text

    @property
    def kind(self) -> tuple[str, str]:
        """Only codes of one kind can be the same code."""
        if isinstance(self.beginning, str):
            return self.tag, self.beginning
        return self.tag, local_name(self.beginning)

    @property
    def number(self) -> str:
        """What the file calls it on both sides, if anything."""
        if isinstance(self.beginning, str):
            return ""
        return next(filter(None, map(self.beginning.get, ("x", "id", "mid", "i"))), "")

    @property
    def native(self) -> str:
        """The markup of the original document, if the file gives it."""
        if isinstance(self.beginning, str) or local_name(self.beginning) in _AROUND_TEXT:
            return ""
        return "".join(map(str, self.beginning.itertext())) or self.beginning.get("equiv-text", "")


@dataclass(frozen=True, slots=True)
class _Markup:
    """A tag or a line break in the text."""

    text: str
    name: str = ""
    closes: bool = False


_Token = str | _Markup | Element


class CodedText:
    """A segment as numbered HTML. Tags in its text, as in a CDATA section, are codes too."""

    def __init__(self, element: Element, *, keeps_lines: bool) -> None:
        self.codes: list[Code] = []  # by their id in the HTML
        self._inline = Inline[Code]()
        self._keeps_lines = keeps_lines
        self.has_text = False  # beside its codes
        self._describe(element, depth=0)
        self.html = self._inline.html

    def write(self, translation: str, place: Element) -> None:
        """Replaces what `place` holds with a translation of the HTML."""
        empty(place)
        stack: list[tuple[Element, Element | str | None]] = [(place, None)]  # with the end owed
        for kind, text, code in self._inline.read(translation):
            parent = stack[-1][0]
            if kind == Kind.CLOSE:
                append(*stack.pop())
            elif code is None:
                append(parent, text)
            elif kind == Kind.EMPTY:
                append(parent, code.beginning)
            elif code.end is not None or isinstance(code.beginning, str):
                append(parent, code.beginning)
                stack.append((parent, code.end))
            else:
                append(parent, code.beginning)
                empty(parent[-1])
                stack.append((parent[-1], None))

    def _describe(self, element: Element, depth: int) -> None:
        tokens = list(self._tokens(element))
        ends = _paired(tokens, DEEPEST // 2 - depth)
        closing = set(ends.values())
        for index, token in enumerate(tokens):
            if isinstance(token, str):
                self._inline.text(token)
                self.has_text |= bool(token.strip())
            elif index in closing:
                self._inline.close()
                depth -= 1
            elif index in ends:
                self._add(Code(SPAN, _written(token), _written(tokens[ends[index]])))
                depth += 1
            elif isinstance(token, _Markup):
                is_break = not token.name or _BLOCK_TAG.match(token.text)
                self._add(Code(BREAK if is_break else BETWEEN_WORDS, token.text))
            elif _is_line_break(token):
                self._add(Code(BREAK, token))
            elif _is_protected(token) or local_name(token) in _STANDALONE:
                self._add(Code(BETWEEN_WORDS, token))
            elif local_name(token) in _AROUND_TEXT:
                self._add(Code(SPAN, token))
                self._describe(token, depth + 1)
                self._inline.close()
            else:
                self._add(Code(UNSEEN, token))

    def _add(self, code: Code) -> None:
        self.codes.append(code)
        if code.tag == SPAN:
            self._inline.open(code, SPAN)
        else:
            self._inline.empty(code, code.tag)

    def _tokens(self, element: Element) -> Iterator[_Token]:
        for part in _content(element):
            if not isinstance(part, str):
                yield part
                continue
            for number, line in enumerate(part.split("\n") if self._keeps_lines else [part]):
                if number:
                    yield _Markup("\n")
                done = 0
                for tag in TAG.finditer(line) if "<" in line else ():
                    yield line[done : tag.start()]
                    yield _Markup(tag[0], tag["name"].lower(), bool(tag["closes"]))
                    done = tag.end()
                yield line[done:]


def segment_text(element: Element) -> str:
    """Without its inline codes. One that stands alone between two words leaves a space."""
    if not len(element):
        return element.text or ""
    parts: list[str] = []
    is_parted = False
    for text in _texts(element):
        if text is None:
            is_parted = True
        elif text:
            if is_parted and parts and not parts[-1][-1].isspace() and not text[0].isspace():
                parts.append(" ")
            parts.append(text)
            is_parted = False
    return "".join(parts)


def has_subflow(element: Element) -> bool:
    """Whether a code holds text of its own, such as an image's description."""
    return any(segment_text(sub).strip() for sub in element.iter("{*}sub"))


def html_pair(source: Element, target: Element, *, keeps_lines: bool) -> tuple[str, str] | None:
    """Both sides with the same id for the same code, or None if neither has codes."""
    texts = (source.text or "") + (target.text or "")
    if not (len(source) or len(target) or "<" in texts or (keeps_lines and "\n" in texts)):
        return None
    first, second = (CodedText(side, keeps_lines=keeps_lines) for side in (source, target))
    if not first.codes and not second.codes:
        return None
    ids = _same_codes(first.codes, second.codes)
    closings: list[str] = []

    def renumber(tag: re.Match[str]) -> str:
        if not tag[1]:
            return closings.pop()
        own = int(tag[2])
        code = second.codes[own]
        # Markup that only the target has in its text is text, which needs no code of the source.
        if own not in ids and isinstance(code.beginning, str):
            if isinstance(code.end, str):
                closings.append(html.escape(code.end, quote=False))
            return html.escape(code.beginning, quote=False)
        if code.tag == SPAN:
            closings.append(f"</{SPAN}>")
        return f"<{code.tag} id={ids.get(own, len(first.codes) + own)}>"

    return first.html, _NUMBERED.sub(renumber, second.html)


def _same_codes(source: list[Code], target: list[Code]) -> dict[int, int]:
    """The index in the source of each code of the target that the source has.

    Some tools number the codes of each side by position, so the native code counts for more.
    """
    identities: list[Callable[[Code], Hashable]] = [
        lambda code: (code.number, code.native),
        lambda code: code.native or None,
        lambda code: code.number or None,
    ]
    found: dict[int, int] = {}
    for identity in identities:
        taken = set(found.values())
        free: defaultdict[Hashable, deque[int]] = defaultdict(deque)
        for index, code in enumerate(source):
            if index not in taken and identity(code) is not None:
                free[code.kind, identity(code)].append(index)
        for index, code in enumerate(target):
            if index not in found and (same := free[code.kind, identity(code)]):
                found[index] = same.popleft()
    return found


def _content(element: Element) -> Iterator[str | Element]:
    """Its text and codes, with tracked changes accepted and reviewers' comments left out."""
    yield element.text or ""
    for child in element:
        name = local_name(child)
        mark = (child.get("mtype") or child.get("type") or "") if name == "mrk" else ""
        is_deleted = any(key.endswith("tctype") and value == "del" for key, value in child.items())
        if name and not is_deleted and mark not in _DELETED:
            yield from _content(child) if mark.startswith(_REMARKS) else [child]
        yield child.tail or ""


def _texts(element: Element) -> Iterator[str | None]:
    for part in _content(element):
        if isinstance(part, str):
            yield part
        elif local_name(part) in _AROUND_TEXT or local_name(part) == "bx":  # some tools fill it
            yield from _texts(part)
        elif local_name(part) in _STANDALONE:
            yield None


def _is_line_break(element: Element) -> bool:
    kind = element.get("ctype") or element.get("subType") or element.get("type")
    return local_name(element) in _STANDALONE and kind in _LINE_BREAKS


def _is_protected(element: Element) -> bool:
    return element.get("mtype") == "protected" or element.get("translate") == "no"


def _paired(tokens: list[_Token], deepest: int) -> dict[int, int]:
    """The index of the end of each beginning, where they nest properly."""
    ends: dict[int, int] = {}
    waiting: list[int] = []
    for index, token in enumerate(tokens):
        if isinstance(token, str):
            continue
        if _may_begin(token):
            if len(waiting) < deepest:
                waiting.append(index)
            continue
        for place in reversed(range(len(waiting))):
            if _ends(token, tokens[waiting[place]]):
                ends[waiting[place]] = index
                del waiting[place:]
                break
    return ends


def _may_begin(token: _Markup | Element) -> bool:
    if not isinstance(token, _Markup):
        return local_name(token) in _BEGINNINGS
    is_alone = token.text.endswith("/>") or _BLOCK_TAG.match(token.text)
    return bool(token.name) and not token.closes and not is_alone


def _ends(end: _Markup | Element, beginning: _Token) -> bool:
    if isinstance(end, _Markup):
        return isinstance(beginning, _Markup) and end.closes and end.name == beginning.name
    if (
        isinstance(beginning, str | _Markup)
        or local_name(end) != _BEGINNINGS[local_name(beginning)]
    ):
        return False
    if beginning.get("rid") and end.get("rid"):
        return beginning.get("rid") == end.get("rid")
    own = set(map(beginning.get, _PAIRING_ATTRIBUTES)) - {None}
    return not own.isdisjoint(map(end.get, _PAIRING_ATTRIBUTES))


def _written(token: _Token) -> Element | str:
    return token.text if isinstance(token, _Markup) else token


def empty(element: Element) -> None:
    """Removes its text and children, and keeps its attributes and tail."""
    element.text = None
    del element[:]


def append(parent: Element, part: Element | str | None) -> None:
    if part is None:
        return
    if not isinstance(part, str):
        parent.append(copy.deepcopy(part))
        parent[-1].tail = None
    elif (last := next(reversed(parent), None)) is not None:
        last.tail = (last.tail or "") + part
    else:
        parent.text = (parent.text or "") + part
