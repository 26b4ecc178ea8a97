"""The text of a paragraph, heading or cell, as a segment in HTML and as Markdown again."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product

import regex
from markdown_it.token import Token

from tilmach_common.v1.translator_pb2 import Translation
from tilmach_formats.document import Document, LostCodeError
from tilmach_formats.markdown.links import SHORTCODE_TEXT, HtmlTag, Link
from tilmach_formats.markdown.parser import Parser
from tilmach_formats.markup.inline import BETWEEN_WORDS, BREAK, LINK, SPAN, Inline
from tilmach_formats.markup.layout import Kind
from tilmach_formats.markup.templates import TAG, control_tags, is_control
from tilmach_formats.stand_ins import StandIns
from tilmach_formats.values import has_words

_EMPHASES = {"em": "*", "strong": "**", "s": "~~"}
_TEXT_TOKENS = ("text", "text_special")
_DEEPEST_HTML = 8  # tags that are nested further are kept, but not paired
_CODE_ELEMENTS = ("code", "kbd", "samp", "var", "tt", "script", "style", "svg", "math")
_HTML_TAG = re.compile(r"<(?P<closes>/)?(?P<name>[A-Za-z][\w-]*)")
# What site generators and GitHub read inside text: addresses, templates, wiki links and emoji.
_ADDRESS = r"(?:https?://|www\.)[^\s<>\u3000-\uffef]*[^\s<>\u3000-\uffef.,:;!?)'\"،؟»]"
_NOT_PROSE = re.compile(
    rf"({_ADDRESS}|\{{\{{.{{0,500}}?\}}\}}|\{{%.{{0,500}}?%\}}|\[\[[^\[\]]+\]\]|(?<!\w):[a-z_+-]+:)"
)
# Wikis disagree on which side of the bar is the label, and which is the page.
_WIKI_LABEL = re.compile(r"\A\[\[[^|]*+\|(?![\dx]++\])")
_PLAIN_CODE = re.compile(r"`[A-Za-z\d./=-]{1,40}`")  # which the translator keeps as it is
_SPECIAL = re.compile(r"[\\`*\[\]<~$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|!\Z")
_WRAP_WITHOUT_SPACE = regex.compile(r"(?<=[\p{Han}，。、；：！？])\n(?=\p{Han})")


@dataclass
class _Markup:
    """What a tag of the segment stands for."""

    opening: Callable[[], str]
    closing: Callable[[], str] = str
    emphasis: str = ""  # its element in HTML
    label: str = ""  # of a link, which would vanish if no word of the translation fell to it

    def around(self, text: str, style: str) -> str:
        if self.emphasis and not text.strip():
            return text
        if self.emphasis and style == "asterisks":
            return _EMPHASES[self.emphasis] + text + _EMPHASES[self.emphasis]
        if self.emphasis and style == "html":
            return f"<{self.emphasis}>{text}</{self.emphasis}>"
        return self.opening() + (text or self.label) + self.closing()


class Paragraph:
    """Adds its text, and that of its images and titles, to a document."""

    def __init__(self, parser: Parser, source: str, document: Document) -> None:
        self._parser, self._source, self._document = parser, source, document
        self._inline: Inline[_Markup] = Inline()
        self._stand_ins = StandIns(source)
        self._addresses: set[str] = set()  # their stand-ins
        self._links: list[Link | HtmlTag] = []
        self._translation: str | None = None
        self._has_words = False
        self._read(parser.source_inlines(source))
        if self._has_words:
            document.add(self._inline.html, self._take)

    def markdown(self) -> str | None:
        """None if nothing was translated."""
        if self._translation is None:
            return self._with_new_links()
        text = _plain_text(self._parser.inlines(self._write(self._translation, _escape, "html")))
        # The plainest spelling that reads back rightly. Beside Chinese, _ and * often do not.
        escapes: tuple[Callable[[str], str], ...] = (str, _escape)
        for style, escape in product(("source", "asterisks", "html"), escapes):
            written = self._write(self._translation, escape, style)
            if _plain_text(self._parser.inlines(written)) == text:
                break
        return written.strip(" \t")

    def _take(self, translation: Translation) -> None:
        if translation.text != self._inline.html:
            self._stand_ins.check(translation.text)
            if _tags(translation.text) != _tags(self._inline.html):
                raise LostCodeError
            self._translation = translation.text

    def _with_new_links(self) -> str | None:
        """Keeps the lines of a paragraph that has only images, such as badges."""
        text = self._source
        for link in self._links:
            text = text.replace(*link.change(), 1)
        return None if text == self._source else text

    def _read(self, tokens: Sequence[Token]) -> None:
        pairs = _html_pairs(tokens)
        index, text = 0, ""
        while index < len(tokens):
            token = tokens[index]
            if token.type in (*_TEXT_TOKENS, "softbreak"):
                text += token.content if token.type != "softbreak" else "\n"
            else:
                self._read_text(text)
                text = ""
                index = self._read_markup(tokens, index, pairs)
            index += 1
        self._read_text(text)

    def _read_text(self, text: str) -> None:
        text, done = _WRAP_WITHOUT_SPACE.sub("", text).replace("\n", " "), 0
        for tag in control_tags(text):
            self._read_prose(text[done : tag.start()])
            self._count_hidden_text(tag[0])
            self._inline.empty(_Markup(tag.group), BREAK)
            done = tag.end()
        self._read_prose(text[done:])

    def _count_hidden_text(self, code: str) -> None:
        if _WIKI_LABEL.match(code) or SHORTCODE_TEXT.search(code):
            self._document.skipped_texts["in a wiki link or a shortcode"] += 1

    def _read_prose(self, text: str) -> None:
        parts = _NOT_PROSE.split(text)
        self._has_words = self._has_words or any(map(has_words, parts[::2]))
        for index in range(1, len(parts), 2):
            original, parts[index] = parts[index], self._stand_ins.placeholder(parts[index])
            self._count_hidden_text(original)
            if re.match(_ADDRESS, original):
                self._addresses.add(parts[index])
        self._inline.text("".join(parts))

    def _read_markup(self, tokens: Sequence[Token], index: int, pairs: dict[int, int]) -> int:
        """Returns the index of the last token that it has read."""
        token = tokens[index]
        if token.markup == "autolink":
            index += 2
            self._read_code(tokens[index].meta["source"])
        elif token.type == "link_open":
            ahead = (tokens[later] for later in range(index, len(tokens)))
            closing = next(each for each in ahead if each.type == "link_close" and not each.markup)
            link = self._link(closing, has_title="title" in token.attrs)
            self._inline.open(_Markup(lambda: "[", link.closing, label=link.label), LINK)
        elif token.type == "image":
            image = self._link(token, has_title="title" in token.attrs)
            image.add_description("".join(child.content for child in token.children or ()))
            self._inline.empty(_Markup(image.image), BETWEEN_WORDS)
        elif token.nesting == 1:
            self._inline.open(_Markup(lambda: token.markup, lambda: token.markup, token.tag))
        elif token.nesting == -1:
            self._inline.close()
        elif token.type == "hardbreak":
            mark = "\\" if "\\\n" in self._source else "  "
            self._inline.empty(_Markup(lambda: mark + "\n"), BREAK)
        elif token.type == "html_inline":
            return self._read_html(tokens, index, pairs)
        elif token.type == "footnote_ref":
            self._inline.empty(_Markup(lambda: str(token.meta["source"])), BETWEEN_WORDS)
        else:
            self._read_code(token.meta["source"])
        return index

    def _read_html(self, tokens: Sequence[Token], index: int, pairs: dict[int, int]) -> int:
        source = tokens[index].content
        tag = _HTML_TAG.match(source)
        name, other = tag["name"].lower() if tag else "", pairs.get(index)
        if other is None:
            is_break = name == "br" or (TAG.fullmatch(source) and is_control(source))
            kind = BREAK if is_break else BETWEEN_WORDS
            self._inline.empty(_Markup(self._html_tag(source).text), kind)
        elif other < index:
            self._inline.close()
        elif name in _CODE_ELEMENTS or 'translate="no"' in source:
            self._read_code("".join(map(_as_written, tokens[index : other + 1])))
            return other
        else:
            markup = _Markup(self._html_tag(source).text, lambda: tokens[other].content)
            self._inline.open(markup, LINK if name == "a" else SPAN)
        return index

    def _read_code(self, source: str) -> None:
        source = source.replace("\n", " ")
        if _PLAIN_CODE.fullmatch(source):
            self._inline.text(self._stand_ins.add(source, source))
        else:
            self._inline.text(self._stand_ins.placeholder(source))

    def _link(self, token: Token, *, has_title: bool) -> Link:
        self._links.append(link := Link(token, self._document, has_title=has_title))
        return link

    def _html_tag(self, source: str) -> HtmlTag:
        self._links.append(tag := HtmlTag(source, self._document))
        return tag

    def _write(self, translation: str, escape: Callable[[str], str], style: str) -> str:
        parts: list[str] = []
        opened: list[tuple[_Markup, int]] = []
        for kind, text, markup in self._inline.read(translation):
            if kind == Kind.TEXT:
                parts.append(self._stand_ins.restore_part(self._spaced(text), escape))
            elif kind == Kind.OPEN and markup:
                opened.append((markup, len(parts)))
            elif markup:
                parts.append(markup.opening())
            else:
                pair, start = opened.pop()
                parts[start:] = [pair.around("".join(parts[start:]), style)]
        return "".join(parts)

    def _spaced(self, text: str) -> str:
        """A bare address would run on into the Chinese beside it."""

        def space(found: re.Match[str]) -> str:
            if found[0] not in self._addresses:
                return found[0]
            before, after = text[found.start() - 1 : found.start()], text[found.end() :][:1]
            left = "" if before.isascii() else " "
            right = "" if after.isascii() and not after.isalnum() else " "
            return left + found[0] + right

        return re.sub(r"\{\w+\}", space, text).replace("\n", " ")


def _escape(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)


def _plain_text(tokens: Sequence[Token]) -> str:
    return "".join(token.content for token in tokens if token.type in _TEXT_TOKENS)


def _tags(segment: str) -> list[str]:
    return sorted(re.findall(r"<[^<>]*>", segment))


def _as_written(token: Token) -> str:
    if token.type == "softbreak":
        return " "
    if token.type == "link_open":
        return "<" if token.markup else "["
    if token.type == "link_close":
        return ">" if token.markup else "]" + str(token.meta["tail"])
    return str(token.meta.get("source") or token.markup or token.content)


def _html_pairs(tokens: Sequence[Token]) -> dict[int, int]:
    """For each HTML tag that opens and closes inside the same Markdown, its other half."""
    pairs: dict[int, int] = {}
    waiting: list[list[tuple[str, int]]] = [[]]
    for index, token in enumerate(tokens):
        if token.nesting == 1:
            waiting.append([])
        elif token.nesting == -1:
            waiting.pop()
        elif token.type == "html_inline" and (tag := _HTML_TAG.match(token.content)):
            name, opened = tag["name"].lower(), waiting[-1]
            if not tag["closes"] and not token.content.endswith("/>"):
                opened.append((name, index))
                del opened[:-_DEEPEST_HTML]
            while tag["closes"] and any(other == name for other, _ in opened):
                other, start = opened.pop()
                if other == name:
                    pairs |= {start: index, index: start}
                    break
    return pairs
