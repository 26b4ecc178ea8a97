"""Lays a Word document out in the target's direction.

Word's "left" means the start of a line, so indents, tabs and columns follow the flags set here.
"""

from lxml import etree

from tilmach_formats.office.elements import child_of, is_on, name_of, namespace_of
from tilmach_formats.office.word_runs import put_property, remove_properties, value_of
from tilmach_formats.scripts import has_right_to_left, is_mostly_right_to_left, is_only_numbers
from tilmach_formats.two_pass import Texts
from tilmach_formats.xml_files import Element

# Each starts at the first property that is added here.
_PARAGRAPH_ORDER = (
    *("bidi", "adjustRightInd", "snapToGrid", "spacing", "ind", "contextualSpacing"),
    *("mirrorIndents", "suppressOverlap", "jc", "textDirection", "textAlignment"),
    *("textboxTightWrap", "outlineLvl", "divId", "cnfStyle", "rPr", "sectPr", "pPrChange"),
)
_TABLE_ORDER = (
    *("bidiVisual", "tblStyleRowBandSize", "tblStyleColBandSize", "tblW", "jc", "tblCellSpacing"),
    *("tblInd", "tblBorders", "shd", "tblLayout", "tblCellMar", "tblLook", "tblCaption"),
    *("tblDescription", "tblPrChange"),
)
_SECTION_ORDER = ("bidi", "rtlGutter", "docGrid", "printerSettings", "sectPrChange")
_OTHER_END = {"left": "right", "right": "left", "start": "end", "end": "start"}
_LONGEST_CHAIN = 20  # of styles that are based on one another


class WordLayout:
    """Sets the direction of the paragraphs, tables and sections of one document."""

    def __init__(self, texts: Texts, styles: Element | None) -> None:
        self._texts = texts
        self._defaults = child_of(styles, "docDefaults", "pPrDefault", "pPr")
        self._styles: dict[str | None, Element] = {}  # None is the style of unstyled paragraphs
        for style in styles.iterchildren("{*}style") if styles is not None else ():
            w = namespace_of(style)
            self._styles[style.get(f"{w}styleId", "")] = style
            if style.get(f"{w}type") == "paragraph" and is_on(style.get(f"{w}default")):
                self._styles[None] = style

    def turn_part(self, root: Element, w: str) -> None:
        """Turns tables, sections and styles. Paragraphs are turned first, one by one."""
        if not self._texts.target_is_rtl:
            etree.strip_elements(root, f"{w}bidiVisual", f"{w}rtlGutter")
            for flag in list(root.iter(f"{w}bidi")):
                parent = flag.getparent()
                if parent is not None and not _is_of_paragraph(parent):
                    parent.remove(flag)
        elif self._texts.turns:
            for table in root.iterfind(f".//{w}tbl/{w}tblPr"):
                put_property(table, "bidiVisual", _TABLE_ORDER).attrib.clear()
            for section in root.iter(f"{w}sectPr"):
                put_property(section, "bidi", _SECTION_ORDER).attrib.clear()

    def turn_paragraph(self, paragraph: Element, source: str, translation: str) -> None:
        properties = child_of(paragraph, "pPr")
        was_rtl = is_on(self._inherited(properties, "bidi"))
        side = self._inherited(properties, "jc")
        # Text that nobody marked as right-to-left is pushed to its side by its alignment.
        is_pushed = not was_rtl and side in ("right", "end") and has_right_to_left(source)
        is_pushed &= self._texts.source_is_rtl
        is_quotation = was_rtl and not self._texts.turns and is_mostly_right_to_left(translation)
        is_rtl = self._texts.target_is_rtl or is_quotation
        new_side = _OTHER_END[side] if side and is_pushed else side
        if is_rtl and not was_rtl and is_only_numbers(translation) and self._is_flush(properties):
            is_rtl, new_side = False, _OTHER_END.get(side or "left", side)
        if not (is_rtl or was_rtl or new_side != side):
            return
        if properties is None:
            paragraph.insert(0, properties := etree.Element(f"{namespace_of(paragraph)}pPr"))
        remove_properties(properties, "bidi")
        if is_rtl:
            put_property(properties, "bidi", _PARAGRAPH_ORDER)
        if new_side and new_side != side:
            alignment = put_property(properties, "jc", _PARAGRAPH_ORDER)
            alignment.set(f"{namespace_of(paragraph)}val", new_side)

    def _is_flush(self, properties: Element | None) -> bool:
        return all(self._inherited(properties, name) is None for name in ("ind", "numPr", "tabs"))

    def _inherited(self, properties: Element | None, name: str) -> str | None:
        """A paragraph's own value, or else that of its style or of the document."""
        value = value_of(child_of(properties, name))
        style = self._styles.get(value_of(child_of(properties, "pStyle")))
        for _ in range(_LONGEST_CHAIN):
            if value is not None or style is None:
                break
            value = value_of(child_of(style, "pPr", name))
            style = self._styles.get(value_of(child_of(style, "basedOn")) or "")
        return value or value_of(child_of(self._defaults, name))


def _is_of_paragraph(properties: Element) -> bool:
    parent = properties.getparent()
    return parent is not None and name_of(parent) == "p"
