"""HTML pages: their text and readable attributes. Other markup stays as it was written."""

import codecs
import html
import io
import re
from collections.abc import Iterable, Iterator
from functools import partial

from tilmach_common import limits
from tilmach_formats.document import Document, Upload
from tilmach_formats.markup import inline as roles
from tilmach_formats.markup.html_attributes import CHARSET, TagEditor, attributes_of, with_utf8
from tilmach_formats.markup.html_layout import html_runs
from tilmach_formats.markup.html_tokens import Token, html_tokens
from tilmach_formats.markup.layout import Kind, Line, Mark, Piece, raw_of
from tilmach_formats.two_pass import Texts, two_pass_document

_HEAD_BYTES = 64 * 2**10  # browsers also heed a charset that comes after the first 1,024
_BEFORE_CHARSET = re.compile(r"<(?:\?xml|!doctype|html|head)\b", re.IGNORECASE)
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_ROLES = {"a": roles.LINK, "sup": roles.SUPERSCRIPT}
_NOT_SHOWN = ("script", "style")


def open_html(upload: Upload) -> Document:
    if upload.data.count(b"<") > limits.MAX_HTML_TAGS:
        raise upload.error(f"it has more than the limit of {limits.MAX_HTML_TAGS:,} tags")
    page = upload.text(_declared_charset(upload.data[:_HEAD_BYTES].decode("latin-1")))
    return two_pass_document(upload, partial(_translated, page))


def _declared_charset(page: str) -> str:
    for token in html_tokens(page[:_HEAD_BYTES]):
        if token.name == "meta" and token.kind is Kind.EMPTY:
            values = {name: each.value for name, each in attributes_of(token).items()}
            if "charset" in values:
                return values["charset"].strip()
            is_header = values.get("http-equiv", "").lower() == "content-type"
            if is_header and (charset := CHARSET.search(values.get("content", ""))):
                return charset[1]
        elif token.raw.startswith("<?xml ") and (charset := CHARSET.search(token.raw)):
            return charset[1]
    return ""


def _translated(page: str, texts: Texts) -> bytes:
    output = io.BytesIO()
    for pieces, is_text in html_runs(_edited(html_tokens(page), texts)):
        raw = _translated_run(pieces, texts) if is_text else raw_of(pieces)
        if texts.is_writing:
            output.write(raw.encode())
    return _with_declaration(output.getvalue(), page, texts.upload) if texts.is_writing else b""


def _edited(tokens: Iterable[Token], texts: Texts) -> Iterator[Token]:
    """Edits the tags, and counts the text that is kept."""
    editor, opened = TagEditor(texts), ""
    for token in tokens:
        raw = token.raw
        if token.kind is not Kind.TEXT:
            if token.name and token.kind is not Kind.CLOSE:
                raw = editor.edit(token)
            elif raw.startswith("<?xml "):
                raw = with_utf8(raw)
        elif opened == "style":
            raw = editor.edit_style_sheet(raw)
        elif token.kept_by == "svg":
            texts.skip("in a drawing", raw)
        elif token.kept_by and opened not in _NOT_SHOWN:
            texts.keep("code, or marked not to be translated", raw)
        opened = token.name if token.kind is Kind.OPEN else ""
        yield token if raw == token.raw else token._replace(raw=raw)


def _translated_run(pieces: list[Piece], texts: Texts) -> str:
    """Tags go to the translator as numbers, so that a long one, such as an image, costs nothing."""
    line, inline = Line.of("", pieces), roles.Inline[Mark]()
    _describe(line.marks, iter(pieces), inline)
    if (parts := texts.translate_inline(inline)) is None:
        return raw_of(pieces)
    output, closings = [], []
    for kind, text, mark in parts:
        if mark:
            output.append(mark.opening)
            if kind is Kind.OPEN:
                closings.append(mark.closing)
        else:
            output.append(closings.pop() if kind is Kind.CLOSE else html.escape(text, quote=False))
    return "".join(output)


def _describe(marks: list[Mark], pieces: Iterator[Piece], inline: roles.Inline[Mark]) -> None:
    """Takes the pieces of these marks, and those that follow up to the end of their parent."""
    for mark in (*marks, None):
        for piece in pieces:
            if piece.kind is not Kind.TEXT:
                break
            inline.text(piece.text if piece.text.strip(" ") else " ")  # as browsers show it
        if mark and mark.closing:
            inline.open(mark, _ROLES.get(piece.name, roles.SPAN))
            _describe(mark.children, pieces, inline)
            inline.close()
        elif mark:
            inline.empty(mark, roles.BETWEEN_WORDS if piece.text else roles.UNSEEN)


def _with_declaration(output: bytes, page: str, upload: Upload) -> bytes:
    """Says that the output is UTF-8, unless the page was that already without saying so."""
    if upload.data.startswith(_BYTE_ORDER_MARKS):
        return codecs.BOM_UTF8 + output
    if _declared_charset(page) or (not page.isascii() and page.encode() == upload.data):
        return output
    place, declaration = 0, b'<meta charset="utf-8">'
    head = output[:_HEAD_BYTES].decode("latin-1")
    for token in html_tokens(head):
        if _BEFORE_CHARSET.match(token.raw):
            place = token.start + len(token.raw)
        elif token.name or token.raw.strip()[:1] not in ("", "<"):
            if token.name == "body" and not re.search("<head", head[:place], re.IGNORECASE):
                declaration = b"<head>" + declaration + b"</head>"
            break
    if not place and page.isascii():  # a fragment, which takes the charset of the page it is in
        return output
    return output[:place] + declaration + output[place:]
