"""Word documents: every paragraph of the body, tables, text boxes, headers, footers and notes."""

import io
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import groupby
from typing import NamedTuple

import docx
from docx.opc.constants import CONTENT_TYPE
from docx.opc.part import PartFactory, XmlPart
from docx.oxml.ns import qn
from lxml import etree

from tilmach_common.v1.translator_pb2 import FORMAT_HTML, Translation
from tilmach_formats.document import RIGHT_TO_LEFT, Document, Upload
from tilmach_formats.markup.inline import (
    BETWEEN_WORDS,
    BREAK,
    LINK,
    SPAN,
    SUPERSCRIPT,
    UNSEEN,
    Inline,
)
from tilmach_formats.markup.layout import Kind
from tilmach_formats.office.package import office_file
from tilmach_formats.xml_files import XML_SPACE, Element, local_name

_AROUND_RUNS = frozenset(
    ("customXml", "hyperlink", "ins", "moveTo", "sdt", "sdtContent", "smartTag")
)
_WORTHLESS = ("proofErr", "lastRenderedPageBreak", "softHyphen")  # once the text has changed
_OF_THE_SOURCE_LANGUAGE = ("lang", "rtl", "bidi", "cs")

for _notes in (CONTENT_TYPE.WML_FOOTNOTES, CONTENT_TYPE.WML_ENDNOTES):
    PartFactory.part_type_for.setdefault(_notes, XmlPart)


class _Text(NamedTuple):
    style: bytes  # a run's properties as XML
    text: str


_Item = bytes | Element | list[Element]  # a style, an element around runs, or what is kept whole


def open_docx(upload: Upload) -> Document:
    with office_file(upload, "docx") as stream:
        package = docx.Document(stream).part.package

    def serialise() -> bytes:
        package.save(saved := io.BytesIO())
        return saved.getvalue()

    document = Document(serialise, FORMAT_HTML)
    for root in (part.element for part in package.iter_parts() if isinstance(part, XmlPart)):
        etree.strip_elements(root, *(qn(f"w:{name}") for name in _WORTHLESS))
        if upload.target not in RIGHT_TO_LEFT:
            etree.strip_elements(root, *(qn(f"w:{name}") for name in _OF_THE_SOURCE_LANGUAGE))
        for paragraph in list(root.iter(qn("w:p"))):
            styles = Counter[bytes]()
            for run in paragraph.iter(qn("w:r")):
                styles[_style(run)] += sum(len(t.text or "") for t in run.iterchildren(qn("w:t")))
            if styles.total():
                usual, inline = styles.most_common(1)[0][0], Inline[_Item]()
                _describe(paragraph, inline, usual)
                document.add(inline.html, partial(_fill, paragraph, inline, usual))
    return document


def _style(run: Element) -> bytes:
    properties = run.find(qn("w:rPr"))
    return (
        b""
        if properties is None or not len(properties)
        else etree.tostring(properties, with_tail=False)
    )


def _new_run(style: bytes, child: Element) -> Element:
    run = etree.Element(qn("w:r"))
    run.extend([etree.fromstring(style), child] if style else [child])
    return run


def _contents(parent: Element) -> Iterator[_Text | list[Element]]:
    """A field is kept whole, since its result is not for anyone to edit."""
    field: list[Element] = []
    depth = 0
    for child in list(parent):
        marks = [each.get(qn("w:fldCharType")) for each in child.iterchildren(qn("w:fldChar"))]
        if depth or marks:
            field.append(child)
            depth = max(0, depth + marks.count("begin") - marks.count("end"))
            if not depth:
                yield field
                field = []
        elif local_name(child) == "r":
            for part in list(child):
                if local_name(part) == "t":
                    yield _Text(_style(child), part.text or "")
                elif local_name(part) != "rPr":
                    yield [_new_run(_style(child), part)]
        elif not local_name(child).endswith("Pr"):
            yield [child]
    if field:
        yield field


def _describe(parent: Element, inline: Inline[_Item], usual: bytes) -> None:
    """Word cuts runs anywhere, so those of one style are joined. The usual style has no tag."""
    for style, group in groupby(
        _contents(parent), lambda c: c.style if isinstance(c, _Text) else None
    ):
        if style not in (None, usual):
            inline.open(style or b"", SUPERSCRIPT if b'"superscript"' in (style or b"") else SPAN)
        for content in group:
            if isinstance(content, _Text):
                inline.text(content.text)
            elif local_name(content[0]) in _AROUND_RUNS:
                inline.open(content[0], LINK if local_name(content[0]) == "hyperlink" else SPAN)
                _describe(content[0], inline, usual)
                inline.close()
            else:
                inline.empty(content, _role(content))
        if style not in (None, usual):
            inline.close()


def _role(elements: list[Element]) -> str:
    if local_name(elements[0]) != "r":
        return UNSEEN
    return BREAK if local_name(elements[0][-1]) in ("br", "cr", "tab") else BETWEEN_WORDS


def _emptied(parent: Element) -> Element:
    for child in list(parent):
        if not local_name(child).endswith("Pr"):
            parent.remove(child)
    return parent


def _fill(
    paragraph: Element, inline: Inline[_Item], usual: bytes, translation: Translation
) -> None:
    stack = [(_emptied(paragraph), usual)]
    for kind, text, item in inline.read(translation.text):
        parent, style = stack[-1]
        if kind == Kind.CLOSE:
            stack.pop()
        elif item is None:
            element = etree.Element(qn("w:t"), {XML_SPACE: "preserve"})
            element.text = text
            parent.append(_new_run(style, element))
        elif isinstance(item, bytes):
            stack.append((parent, item))
        elif isinstance(item, list):
            parent.extend(item)
        else:
            parent.append(_emptied(item))
            stack.append((item, style))
