"""Translates a paragraph of styled runs, in any of Office's three kinds of rich text."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from tilmach_formats.markup.inline import BREAK, SPAN, Inline
from tilmach_formats.markup.layout import Kind
from tilmach_formats.two_pass import Texts, split_at_breaks
from tilmach_formats.xml_files import Element


@dataclass(frozen=True)
class Style:
    """A run's properties. Runs whose keys are equal look alike."""

    key: Hashable = ()
    properties: Element | None = field(default=None, compare=False)
    role: str = field(default=SPAN, compare=False)

    @classmethod
    def of(cls, properties: Element | None, role: str = SPAN, *unseen: str) -> "Style":
        """`unseen` are attributes, such as the language, that don't change how the text looks."""
        if properties is None:
            return cls()
        key: list[Hashable] = [
            (str(child.tag), *child.items()) for child in properties.iterdescendants()
        ]
        key += [item for item in properties.items() if item[0] not in unseen]
        return cls(tuple(key), properties, role)


class Text(NamedTuple):
    """The text of a run."""

    style: Style
    text: str


class Whole(NamedTuple):
    """Elements that are kept as they are, such as a picture or a page number."""

    elements: list[Element]
    role: str


class Group(NamedTuple):
    """Something around runs, such as a link."""

    content: Sequence["Text | Whole | Group"]
    role: str
    wrap: Callable[[list[Element]], list[Element]]  # puts it around its new content


Content = Text | Whole | Group
NewRuns = Callable[[Style, str], list[Element]]
_Item = Style | Whole | tuple[Group, Style] | str


def translate_runs(content: Sequence[Content], texts: Texts) -> Sequence[Content] | None:
    """The content in its new words and order, or None if it stays as it is."""
    inline, usual = Inline[_Item](), _usual_style(content, Style())
    _describe(content, usual, inline)
    parts = texts.translate_inline(inline)
    return None if parts is None else _read(parts, usual)


def elements_of(content: Sequence[Content], new_runs: NewRuns) -> list[Element]:
    elements = []
    for item in _joined(content):
        if isinstance(item, Text):
            elements += new_runs(item.style, item.text)
        elif isinstance(item, Whole):
            elements += item.elements
        else:
            elements += item.wrap(elements_of(item.content, new_runs))
    return elements


def text_in(content: Sequence[Content]) -> str:
    return "".join(
        item.text if isinstance(item, Text) else text_in(item.content)
        for item in content
        if not isinstance(item, Whole)
    )


def _usual_style(content: Sequence[Content], otherwise: Style) -> Style:
    """That of most text. It gets no tag, and words with no source take it, so it is no link."""
    lengths = Counter[Style]()
    for item in content:
        if isinstance(item, Text):
            lengths[item.style] += len(item.text)
    return max(lengths, key=lambda style: (style.role == SPAN, lengths[style]), default=otherwise)


def _joined(content: Sequence[Content]) -> Iterator[Content]:
    """Editors cut runs anywhere, even inside a word, so those of one style are joined."""
    for style, items in groupby(content, lambda item: isinstance(item, Text) and item.style):
        if style:
            yield Text(style, text_in(list(items)))
        else:
            yield from items


def _describe(content: Sequence[Content], usual: Style, inline: Inline[_Item]) -> None:
    for item in _joined(content):
        if isinstance(item, Whole):
            inline.empty(item, item.role)
        elif isinstance(item, Group):
            inner = _usual_style(item.content, usual)
            inline.open((item, inner), item.role)
            _describe(item.content, inner, inline)
            inline.close()
        else:
            if item.style != usual:
                inline.open(item.style, item.style.role)
            for part, is_break in split_at_breaks(item.text):
                if is_break:
                    inline.empty(part, BREAK)
                else:
                    inline.text(part)
            if item.style != usual:
                inline.close()


def _read(parts: Iterator[tuple[Kind, str, _Item | None]], style: Style) -> list[Content]:
    """Takes the parts up to the end of the tag that is open."""
    content: list[Content] = []
    for kind, text, item in parts:
        if kind is Kind.CLOSE:
            break
        if item is None or isinstance(item, str):
            content.append(Text(style, item or text))
        elif isinstance(item, Whole):
            content.append(item)
        elif isinstance(item, Style):
            content += _read(parts, item)
        else:
            content.append(item[0]._replace(content=_read(parts, item[1])))
    return content
