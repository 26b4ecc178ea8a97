"""DrawingML, in which all three formats keep shapes, charts and SmartArt, and slides their text."""

from collections.abc import Callable
from copy import deepcopy
from functools import partial

from lxml import etree

from tilmach_common.text.cldr import locale_of
from tilmach_formats.markup.inline import BETWEEN_WORDS, BREAK, LINK, SPAN, SUPERSCRIPT
from tilmach_formats.office.elements import (
    child_of,
    is_on,
    name_of,
    namespace_of,
    replace_children,
    translate_attributes,
)
from tilmach_formats.office.runs import (
    Content,
    Style,
    Text,
    Whole,
    elements_of,
    text_in,
    translate_runs,
)
from tilmach_formats.scripts import has_right_to_left, is_only_numbers
from tilmach_formats.two_pass import Texts
from tilmach_formats.xml_files import Element

DRAWINGS = (
    "drawing+xml",
    "drawingml.chart+xml",
    "drawingml.chartshapes+xml",
    "drawingml.diagramData+xml",
    "ms-office.chartex+xml",
    "ms-office.drawingml.diagramDrawing+xml",
)

_NAMESPACES = (
    "{http://schemas.openxmlformats.org/drawingml/2006/main}",
    "{http://purl.oclc.org/ooxml/drawingml/main}",
)
_PARAGRAPHS = [f"{namespace}p" for namespace in _NAMESPACES]
_TABLES = [f"{namespace}tblPr" for namespace in _NAMESPACES]
_LEVELS = [f"{namespace}lvl{level}pPr" for namespace in _NAMESPACES for level in range(1, 10)]
_CHART_TEXTS = [
    f"{{*}}{name}"
    for name in ("strCache", "strLit", "multiLvlStrCache", "dlblRangeCache", "strDim", "txData")
] + ["{*}dlblFieldTableCache"]
_UNSEEN = ("lang", "altLang", "dirty", "err", "noProof", "smtClean", "smtId")
_PROMPTLESS = ("ftr", "hdr", "dt", "sldNum")  # placeholders whose text slides copy
_MIRRORED = {"l": "r", "r": "l"}


def translate_drawings(root: Element, texts: Texts, *, is_template: bool = False) -> None:
    """Translates whatever DrawingML is under the root. A template is a slide master or layout."""
    if texts.turns:
        for level in root.iter(*_LEVELS):
            _turn(level, texts, was_rtl=is_on(level.get("rtl")))
        for table in root.iter(*_TABLES):
            table.set("rtl", str(int(texts.target_is_rtl)))
    for paragraph in list(root.iter(*_PARAGRAPHS)):
        placeholder = _placeholder(paragraph) if is_template else None
        if placeholder is not None and placeholder.get("type") not in _PROMPTLESS:
            texts.keep("a layout's prompt, which slides don't show", "".join(paragraph.itertext()))
        else:
            _translate_paragraph(paragraph, texts)
    for element in root.iter("{*}docPr", "{*}cNvPr", "{*}hlinkClick"):
        translate_attributes(element, texts, "descr", "title", "tooltip")


def translate_chart(root: Element, texts: Texts, translate_cell: Callable[[str], str]) -> None:
    """A chart or drawing. A chart has copies of its cells, which `translate_cell` translates."""
    translate_drawings(root, texts)
    values = [value for copy in root.iter(*_CHART_TEXTS) for value in copy.iter("{*}v", "{*}pt")]
    for value in (*values, *root.iterfind(".//{*}tx/{*}v")):
        if value.text:
            value.text = translate_cell(value.text)
    for name in root.iterfind(".//{*}trendline/{*}name"):
        name.text = texts.translate(name.text or "")


def _placeholder(paragraph: Element) -> Element | None:
    return child_of(next(paragraph.iterancestors("{*}sp"), None), "nvSpPr", "nvPr", "ph")


def _translate_paragraph(paragraph: Element, texts: Texts) -> None:
    children = [child for child in paragraph if name_of(child) not in ("pPr", "endParaRPr")]
    content = [_content(child, texts) for child in children]
    translation = translate_runs(content, texts)
    if translation is not None:
        new_runs = partial(_new_runs, namespace_of(paragraph), locale_of(texts.upload.target))
        place = paragraph.index(children[0])
        replace_children(paragraph, children, elements_of(translation, new_runs), place)
    if texts.turns:
        _turn_paragraph(paragraph, texts, text_in(content), text_in(translation or content))


def _content(child: Element, texts: Texts) -> Content:
    name = name_of(child)
    if name == "br":
        return Whole([child], BREAK)
    if name == "r" and any(name_of(part) not in ("rPr", "t") for part in child):
        texts.skip("in an element that is not known", "".join(child.itertext()))
        return Whole([child], BETWEEN_WORDS)
    if name != "r":
        reason = "computed by a field" if name == "fld" else "in an equation"
        texts.keep(reason, "".join(child.itertext()))
        return Whole([child], BETWEEN_WORDS)
    properties, role = child_of(child, "rPr"), SPAN
    if child_of(properties, "hlinkClick") is not None:
        role = LINK
    elif properties is not None and properties.get("baseline", "0")[:1] not in "0-":
        role = SUPERSCRIPT
    return Text(Style.of(properties, role, *_UNSEEN), child.findtext("{*}t") or "")


def _new_runs(namespace: str, locale: str, style: Style, text: str) -> list[Element]:
    run = etree.Element(f"{namespace}r")
    if style.properties is None:
        etree.SubElement(run, f"{namespace}rPr")
    else:
        run.append(deepcopy(style.properties))
    for name in _UNSEEN:
        run[0].attrib.pop(name, "")
    run[0].set("lang", locale)  # which chooses among the theme's fonts
    etree.SubElement(run, f"{namespace}t").text = text
    return [run]


def _turn_paragraph(paragraph: Element, texts: Texts, source: str, translation: str) -> None:
    if (properties := child_of(paragraph, "pPr")) is None:
        if not texts.target_is_rtl:
            return
        paragraph.insert(0, properties := etree.Element(f"{namespace_of(paragraph)}pPr"))
    if texts.target_is_rtl and "algn" not in properties.attrib and _is_left_by_default(paragraph):
        properties.set("algn", "l")
    _turn(properties, texts, was_rtl=is_on(properties.get("rtl")) or has_right_to_left(source))
    if is_only_numbers(translation):
        properties.set("rtl", "0")


def _is_left_by_default(paragraph: Element) -> bool:
    """Whether it is of a plain shape or a table, with no layout or list style to align it."""
    body = paragraph.getparent()
    return (
        body is not None
        and name_of(body) == "txBody"
        and _placeholder(paragraph) is None
        and body.find("{*}lstStyle/*[@algn]") is None
    )


def _turn(properties: Element, texts: Texts, *, was_rtl: bool) -> None:
    """Alignment names a side of the page here, whatever the direction, so it is mirrored."""
    side = properties.get("algn", "")
    if texts.target_is_rtl:
        if side in _MIRRORED and not was_rtl:
            properties.set("algn", _MIRRORED[side])
        properties.set("rtl", "1")
    elif was_rtl:
        if side == "r":
            properties.set("algn", "l")
        properties.set("rtl", "0")
