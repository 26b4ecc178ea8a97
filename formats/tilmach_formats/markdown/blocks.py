"""Finds where each block's text is in a Markdown file, and replaces only that."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby

from markdown_it.token import Token

from tilmach_common.v1.translator_pb2 import FORMAT_HTML
from tilmach_formats.document import Document, Upload
from tilmach_formats.html import open_html
from tilmach_formats.markdown.front_matter import (
    FRONT_MATTER,
    SETTING,
    open_toml_settings,
    open_yaml_settings,
)
from tilmach_formats.markdown.links import add_shortcode, add_title
from tilmach_formats.markdown.paragraph import Paragraph
from tilmach_formats.markdown.parser import Parser
from tilmach_formats.splice import LINE_END, Splice

Span = tuple[int, int]

# Lines that site generators and GitHub read by themselves, though CommonMark joins them.
_DIRECTIVE = re.compile(
    r":::+ ?[\w-]++(?:[ \t]++(?P<title>[^\s{\[].*)|\[(?P<label>.+)\].*)|:::.*"
    r"|\[![\w-]++\](?:[-+]?[ \t]++(?P<alert>.+)|.?)"
    r"|\[TOC\]|\{[%:][^{}]*+\}|\{\{[<%][^{}]*+\}\}|@{1,3}\S+"
)
_TASK_BOX = re.compile(r"\[[ xX]\][ \t]+")
_ATTRIBUTES = re.compile(r"[ \t]\{[#:.][^{}]*+\}\Z")
_BLOCK_START = re.compile(
    r"^ *+(?:\d{1,9}(?=[.)](?: |$))|(?=(?:#{1,6}|[-+*:])(?: |$)|>|~~~|[-=*_ ]+$|\[[^\]]*\]:))",
    re.MULTILINE,
)
_LONE_TAG = re.compile(r"<[^<>]*+>[ \t]*+(?P<line_end>\r\n?|\n)")
_CODE_BLOCKS = ("fence", "code_block", "math_block", "math_block_label")


def open_markdown(upload: Upload) -> Document:
    return _Page(upload).document


class _Page:
    def __init__(self, upload: Upload) -> None:
        self._upload, self._splice, self._parser = upload, Splice(upload.text()), Parser()
        self._writers: list[tuple[Span, Callable[[], str | None]]] = []
        self.document = Document(self._serialise, FORMAT_HTML)
        source = self._splice.source
        self._place = start = self._add_front_matter()
        self._splice.check_lines()
        self._line_starts = [start, *(end.end() for end in LINE_END.finditer(source, start))]
        self._line_starts.append(len(source))
        tokens = self._parser.blocks(LINE_END.sub("\n", source[start:]))
        for index, token in enumerate(tokens):
            if token.type == "inline" and token.content:
                self._add_inline(token, parent=tokens[index - 1])
            elif token.type == "html_block":
                self._add_html(token)
            elif token.type == "definition" and token.meta["title"]:
                self._add_definition(token)
            elif token.type in _CODE_BLOCKS:
                self.document.kept_texts["code"] += 1

    def _serialise(self) -> bytes:
        for span, write in self._writers:
            if (text := write()) is not None:
                self._splice.replace(span, text)
        return self._splice.encode()

    def _add_front_matter(self) -> int:
        """Returns where the page itself starts."""
        front = FRONT_MATTER.match(self._splice.source)
        if not front or not SETTING.search(front["settings"]):
            return 0
        open_settings = open_toml_settings if front["fence"] == "+++" else open_yaml_settings
        # An empty line stands for the fence, so that an error gives the file's line.
        settings = self._upload._replace(data=f"\n{front['settings']}".encode(), encoding="utf-8")
        part = open_settings(settings)
        self.document.include(part)
        self._writers.append((front.span("settings"), lambda: part.serialise().decode()[1:]))
        return front.end()

    def _add_inline(self, token: Token, parent: Token) -> None:
        is_cell = parent.type in ("th_open", "td_open")
        content = token.content.replace("|", r"\|") if is_cell else token.content
        spans = self._locate(token, content.split("\n"), is_cell=is_cell)
        is_note_title = parent.attrs.get("class") == "admonition-title"
        if is_note_title and not (spans and self._splice.source[spans[0][0] - 1] == '"'):
            return  # the parser made it up from the note's type
        for start, end, text, line_break in self._runs(spans):
            paragraph = Paragraph(
                self._parser, text.replace(r"\|", "|") if is_cell else text, self.document
            )
            self._writers.append(
                ((start, end), _block_writer(paragraph, line_break, parent, is_cell=is_cell))
            )

    def _runs(self, spans: Sequence[Span]) -> Iterator[tuple[int, int, str, str]]:
        """Each title, and each run between directives: its span, text, and what joins its lines."""
        source = self._splice.source

        def directive_in(span: Span) -> re.Match[str] | None:
            line = source[slice(*span)].rstrip()
            return _DIRECTIVE.fullmatch(source, span[0], span[0] + len(line))

        for directive, run in groupby(spans, directive_in):
            if directive and (title := directive.lastgroup):
                yield *directive.span(title), directive[title], " "
            elif directive:
                add_shortcode(self.document, self._splice, directive.span())
            else:
                lines = list(run)
                text = "\n".join(source[start:end] for start, end in lines)
                box, kept = _TASK_BOX.match(text), _ATTRIBUTES.search(text.rstrip())
                start = box.end() if box else 0
                end = max(start, kept.start() if kept else len(text.rstrip()))
                line_break = source[lines[0][1] : lines[1][0]] if lines[1:] else " "
                yield (
                    lines[0][0] + start,
                    lines[-1][1] - len(text) + end,
                    text[start:end],
                    line_break,
                )

    def _locate(self, token: Token, lines: Sequence[str], *, is_cell: bool = False) -> list[Span]:
        """Where the lines of a token's content are. Only a cell has more text after it."""
        assert token.map
        source, spans = self._splice.source, []
        for number, line in enumerate(lines, token.map[0]):
            text = line.lstrip(" \t")
            low, high = max(self._place, self._line_starts[number]), self._line_starts[number + 1]
            start = (source.find if is_cell else source.rfind)(text, low, high)
            if start < 0:
                self.document.skipped_texts["not found in its line"] += 1
                return []
            self._place = start + len(text)
            spans.append((start, self._place))
        return spans

    def _add_html(self, token: Token) -> None:
        spans = self._locate(token, token.content.rstrip("\n").split("\n"))
        if not spans:
            return
        start, end = spans[0][0], spans[-1][1]
        source, line_break = self._splice.source[start:end], ""
        if len(spans) > 1 and ">" in (between := self._splice.source[spans[0][1] : spans[1][0]]):
            # In a quotation, the marks that begin each line are no part of the HTML.
            source, line_break = "\n".join(self._splice.source[a:b] for a, b in spans), between
        part = open_html(self._upload._replace(data=source.encode(), encoding="utf-8"))
        self.document.include(part)

        def write() -> str:
            text = part.serialise().decode()
            # Only a tag that is alone on its line starts a block, if it is one such as <a>.
            if (lone := _LONE_TAG.match(source)) and not _LONE_TAG.match(text):
                text = text.replace(">", ">" + lone["line_end"], 1)
            return text.replace("\n", line_break or "\n")

        if part.segments:
            self._writers.append(((start, end), write))

    def _add_definition(self, token: Token) -> None:
        assert token.map
        start, end = (self._line_starts[number] for number in token.map)
        source = self._splice.source[start:end].rstrip()
        span = (start, start + len(source))
        add_title(self.document, source, lambda text: self._splice.replace(span, text))


def _block_writer(
    paragraph: Paragraph, line_break: str, parent: Token, *, is_cell: bool
) -> Callable[[], str | None]:
    """Escapes what would end the block, or start another kind."""

    def write() -> str | None:
        if (text := paragraph.markdown()) is None:
            return None
        if is_cell:
            text = text.replace("|", r"\|")
        elif parent.type == "heading_open" and parent.markup == "-" and "`" not in text:
            text = text.replace("|", "&#124;")  # above dashes, even \| would start a table
        if parent.markup.startswith("#"):
            text = re.sub(r"(?:^|(?<= ))#+\Z", r"\\\g<0>", text)
        elif not is_cell:
            text = _BLOCK_START.sub(lambda start: start[0].lstrip() + "\\", text)
        return text.replace("\n", line_break)

    return write
