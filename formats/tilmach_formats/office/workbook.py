"""The parts of an Excel workbook. Formulas, numbers and the types of cells are never changed."""

import re
from copy import deepcopy
from functools import partial

from lxml import etree

from tilmach_formats.markup.inline import BETWEEN_WORDS, BREAK, Inline
from tilmach_formats.office.cell_values import (
    PIVOT_CACHE,
    SHEETS,
    TABLE,
    CellValues,
    choices_in,
    escape,
    unescape,
)
from tilmach_formats.office.elements import (
    child_of,
    is_on,
    name_of,
    namespace_of,
    translate_attributes,
)
from tilmach_formats.office.package import Editor, Package
from tilmach_formats.office.runs import Style, Text, elements_of, text_in, translate_runs
from tilmach_formats.scripts import MIRRORED
from tilmach_formats.two_pass import Texts
from tilmach_formats.xml_files import XML_SPACE, Element

_PIVOTS = ("spreadsheetml.pivotCacheRecords+xml", "spreadsheetml.pivotTable+xml")
# The attributes that repeat the text of a cell.
_COPIES = {
    "tableColumn": ("name", "totalsRowLabel"),
    "filter": ("val",),
    "customFilter": ("val",),
    "hyperlink": ("display",),
    "s": ("v",),
    "dataField": ("name",),
    "pivotTableDefinition": ("grandTotalCaption", "rowHeaderCaption", "colHeaderCaption"),
}
_PAGE_TEXTS = [
    f"{{*}}{page}{end}" for page in ("odd", "even", "first") for end in ("Header", "Footer")
]
_PAGE_PART = re.compile(
    r"(?P<text>(?:&&|[^&\n])+)|(?P<field>&(?:P[+-]\d+|[ADFGNPTZ]))"
    r'|&(?:"[^"]*"|K[0-9A-Fa-f+-]{6}|\d+|.?)|\n'  # a section, font, colour or size
)
_ENDS_IN_SIZE = re.compile(r"&\d+$")
_BEFORE_VIEWS = ("sheetPr", "dimension")


class Workbook:
    """Gives the editors of one workbook's parts."""

    def __init__(self, package: Package, main: str, texts: Texts) -> None:
        self._package, self._main, self._texts = package, main, texts
        self._values = CellValues(package, main, texts)
        self.translate_cell = self._values.translate

    def editors(self) -> dict[str, Editor]:
        parts = self._package.parts
        return {
            **dict.fromkeys(parts("spreadsheetml.sharedStrings+xml"), self._strings),
            **dict.fromkeys(parts(*SHEETS), self._sheet),
            **dict.fromkeys(parts(TABLE, PIVOT_CACHE, *_PIVOTS), self._copies),
            **dict.fromkeys(parts("spreadsheetml.comments+xml"), self._notes),
            **dict.fromkeys(parts("ms-excel.threadedcomments+xml"), self._comments),
            **dict.fromkeys(parts("spreadsheetml.styles+xml"), self._styles),
            self._main: self._workbook,
        }

    def _workbook(self, root: Element) -> None:
        for sheet in root.iter("{*}sheet"):
            self._texts.keep("a sheet's name, which formulas refer to", sheet.get("name", ""))
        for calculation in root.iter("{*}calcPr"):  # formulas that join texts have new results
            calculation.set("fullCalcOnLoad", "1")

    def _strings(self, root: Element) -> None:
        for string in root.iter("{*}si", "{*}is"):
            content = _content(string)
            value = text_in(content)
            if len(string) > 1 and child_of(string, "rPh") is not None:
                self._texts.skip("a phonetic guide, which is removed")
            if self._values.is_needed(value):
                self._texts.skip("a formula or pivot table refers to it", value)
            elif len(content) > 1 and not self._values.is_fixed(value):
                self._translate_rich_text(string, content)
            elif (translation := self._values.translate(value)) != value:
                _fill(string, [Text(content[0].style, translation)])

    def _translate_rich_text(self, string: Element, content: list[Text]) -> None:
        if (translation := translate_runs(content, self._texts)) is not None:
            _fill(string, [item for item in translation if isinstance(item, Text)])

    def _sheet(self, root: Element) -> None:
        texts = self._texts
        self._strings(root)
        self._copies(root)
        if texts.is_writing:
            for result in root.iterfind(".//{*}c[@t='str']/{*}v"):
                result.text = escape(self.translate_cell(unescape(result.text or "")))
        else:  # some programs write plain text as a result with no formula
            for cell in root.iterfind(".//{*}c[@t='str']"):
                if child_of(cell, "f") is None:
                    self.translate_cell(unescape(cell.findtext("{*}v") or ""))
        for validation in root.iter("{*}dataValidation"):
            translate_attributes(validation, texts, "promptTitle", "errorTitle", longest=32)
            translate_attributes(validation, texts, "prompt", "error", longest=255)
            for formula in validation.iter("{*}formula1", "{*}f"):
                if choices := choices_in(formula):
                    joined = ",".join(map(self.translate_cell, choices)).replace('"', '""')
                    formula.text = f'"{joined}"'
        for link in root.iter("{*}hyperlink"):
            translate_attributes(link, texts, "tooltip", longest=255)
        for line in root.iter(*_PAGE_TEXTS):
            line.text = self._page_text(line.text or "")
        if texts.turns and name_of(root) == "worksheet":
            _turn_sheet(root, is_rtl=texts.target_is_rtl)

    def _page_text(self, line: str) -> str:
        """Translates a header or footer, in which && is an ampersand."""
        inline = Inline[str]()
        for part in _PAGE_PART.finditer(line):
            if part["text"]:
                inline.text(part["text"].replace("&&", "&"))
            else:
                inline.empty(part[0], BETWEEN_WORDS if part["field"] else BREAK)
        if (parts := self._texts.translate_inline(inline)) is None:
            return line
        output = ""
        for _, text, code in parts:
            if text[:1].isdigit() and _ENDS_IN_SIZE.search(output):
                output += " "
            output += code or text.replace("&", "&&")
        return output

    def _copies(self, root: Element) -> None:
        for element in root.iter(*(f"{{*}}{name}" for name in _COPIES)):
            for name in _COPIES[name_of(element)]:
                value = unescape(element.get(name, ""))
                if (translation := self.translate_cell(value)) != value:
                    element.set(name, escape(translation).replace("\n", "_x000a_"))
        for table in root.iterfind("{*}extLst/{*}ext/{*}table"):
            translate_attributes(table, self._texts, "altText", "altTextSummary")

    def _notes(self, root: Element) -> None:
        signatures = {f"{author.text}:" for author in root.iter("{*}author")}
        for note in root.iter("{*}text"):
            content = _content(note)
            start = 1 if content and content[0].text.strip() in signatures else 0
            if (translation := translate_runs(content[start:], self._texts)) is not None:
                _fill(note, content[:start] + [i for i in translation if isinstance(i, Text)])

    def _comments(self, root: Element) -> None:
        for comment in root.iter("{*}threadedComment"):
            if (text := child_of(comment, "text")) is None:
                continue
            if child_of(comment, "mentions") is None:
                text.text = self._texts.translate(text.text or "")
            else:  # which are kept as places in the text
                self._texts.skip("a comment that mentions someone")

    def _styles(self, root: Element) -> None:
        for number_format in root.iter("{*}numFmt"):
            quoted = "".join(number_format.get("formatCode", "").split('"')[1::2])
            if any(map(str.isalpha, quoted)):
                self._texts.skip("in a number format")
        for alignment in root.iter("{*}alignment") if self._texts.turns else ():
            if (side := alignment.get("horizontal", "")) in MIRRORED:
                alignment.set("horizontal", MIRRORED[side])
            alignment.attrib.pop("readingOrder", "")  # the text of each cell then decides


def _content(string: Element) -> list[Text]:
    return [
        Text(Style.of(child_of(part.getparent(), "rPr")), unescape(part.text or ""))
        for part in string.iter("{*}t")
        if next(part.iterancestors("{*}rPh"), None) is None
    ]


def _fill(string: Element, content: list[Text]) -> None:
    """Replaces the text, and drops phonetic guides, which spell the old words."""
    is_plain = len({item.style for item in content}) == 1 and content[0].style.properties is None
    runs = elements_of(content, partial(_new_runs, namespace_of(string)))
    string[:] = [runs[0][0]] if is_plain else runs


def _new_runs(namespace: str, style: Style, text: str) -> list[Element]:
    run = etree.Element(f"{namespace}r")
    if style.properties is not None:
        run.append(deepcopy(style.properties))
    etree.SubElement(run, f"{namespace}t", {XML_SPACE: "preserve"}).text = escape(text)
    return [run]


def _turn_sheet(sheet: Element, *, is_rtl: bool) -> None:
    namespace = namespace_of(sheet)
    if is_rtl and child_of(sheet, "sheetViews") is None:
        views = etree.Element(f"{namespace}sheetViews")
        etree.SubElement(views, f"{namespace}sheetView", workbookViewId="0")
        sheet.insert(sum(name_of(child) in _BEFORE_VIEWS for child in sheet), views)
    for view in sheet.iter(f"{namespace}sheetView"):
        if is_rtl != is_on(view.get("rightToLeft")):
            view.set("rightToLeft", str(int(is_rtl)))
