"""The parts of links and images that are text of their own: titles and descriptions."""

import html
import re
from collections.abc import Callable
from functools import partial

from markdown_it.common.utils import unescapeAll
from markdown_it.token import Token

from tilmach_common.v1.translator_pb2 import Translation
from tilmach_formats.document import Document
from tilmach_formats.splice import Splice
from tilmach_formats.values import is_text

_SHOWN_ATTRIBUTE = re.compile(r"""\s(?:alt|title)=(["'])(?P<value>.*?)\1""", re.DOTALL)
SHORTCODE_TEXT = re.compile(r'\s(?:alt|caption|title|summary)="(?P<value>[^"{]*+)"')
_TITLE = re.compile(
    r"""(?<=\s)(?:"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|\((?:[^()\\]|\\.)*+\))(?=\s*+\)?\Z)""",
    re.DOTALL,
)


class Link:
    """A link or an image, written again with whatever of it has been translated."""

    def __init__(self, token: Token, document: Document, *, has_title: bool) -> None:
        self.label: str = token.meta["label"]
        self._document, self._token = document, token
        self._description = self.label
        self._tail: str = token.meta["tail"]
        if has_title and self._tail.startswith("("):
            add_title(document, self._tail, self._set_tail)

    def add_description(self, text: str) -> None:
        """An image's, without its markup."""

        def write(description: str) -> None:
            self._description = re.sub(r"[\\\[\]`*<]", r"\\\g<0>", description)

        add_text(self._document, text, write)

    def closing(self) -> str:
        """Where the label was also the reference's name, the name is now written out."""
        tail = f"[{self.label}]" if self._tail in ("", "[]") else self._tail
        return "]" + tail.replace("\n", " ")

    def image(self) -> str:
        return "![" + self._description.replace("\n", " ") + self.closing()

    def change(self) -> tuple[str, str]:
        """The source and its replacement, for a link whose own text is not translated."""
        meta = self._token.meta
        if self._description != self.label:
            return meta["source"], self.image()
        return meta["tail"], self._tail

    def _set_tail(self, tail: str) -> None:
        self._tail = tail


class HtmlTag:
    """An HTML tag inside a paragraph, written again with its description and title translated."""

    def __init__(self, source: str, document: Document) -> None:
        self._splice = Splice(source)
        for attribute in _SHOWN_ATTRIBUTE.finditer(source):
            write = partial(self._write, attribute.span("value"))
            add_text(document, html.unescape(attribute["value"]), write)

    def text(self) -> str:
        return self._splice.text().replace("\n", " ")

    def change(self) -> tuple[str, str]:
        return self._splice.source, self._splice.text()

    def _write(self, span: tuple[int, int], text: str) -> None:
        self._splice.replace(span, html.escape(text))


def add_shortcode(document: Document, splice: Splice, span: tuple[int, int]) -> None:
    """The parameters that people read, such as the caption of Hugo's figure."""

    def write(value: tuple[int, int], text: str) -> None:
        splice.replace(value, text.replace('"', "'"))  # generators do not agree on an escape

    for parameter in SHORTCODE_TEXT.finditer(splice.source, *span):
        add_text(document, parameter["value"], partial(write, parameter.span("value")))


def add_title(document: Document, source: str, write: Callable[[str], object]) -> None:
    """`source` ends with a title. `write` gets all of it, with the title translated."""
    if title := _TITLE.search(source):
        before, after = source[: title.start() + 1], source[title.end() - 1 :]
        special = re.compile(f"[\\\\{before[-1]}{after[0]}]")
        add_text(
            document,
            unescapeAll(title[0][1:-1]),
            lambda text: write(before + special.sub(r"\\\g<0>", text) + after),
        )


def add_text(document: Document, text: str, write: Callable[[str], object]) -> None:
    """Adds text that can hold no markup, on one line."""
    segment = html.escape(" ".join(text.split()), quote=False)

    def fill(translation: Translation) -> None:
        if translation.text != segment:
            write(" ".join(html.unescape(translation.text).split()))

    if is_text(text):
        document.add(segment, fill)
