"""The properties of Word's runs, which has separate ones for right-to-left ("complex") scripts."""

import re
from collections.abc import Hashable
from copy import deepcopy
from functools import cache

import regex
from lxml import etree

from tilmach_common.text.cldr import locale_of, script_of
from tilmach_formats.markup.inline import SPAN, SUPERSCRIPT
from tilmach_formats.office.elements import child_of, is_on, name_of, namespace_of
from tilmach_formats.office.runs import Style
from tilmach_formats.scripts import RIGHT_TO_LEFT_LETTER, has_right_to_left
from tilmach_formats.two_pass import Texts
from tilmach_formats.xml_files import XML_SPACE, Element

# Word refuses properties that are out of order. After each that is added here, these may follow.
_RUN_END = ("rtl", "cs", "em", "lang", "eastAsianLayout", "specVanish", "oMath", "rPrChange")
_RUN_ORDER = (
    *("rFonts", "b", "bCs", "i", "iCs", "caps", "smallCaps", "strike", "dstrike", "outline"),
    *("shadow", "emboss", "imprint", "noProof", "snapToGrid", "vanish", "webHidden", "color"),
    *("spacing", "w", "kern", "position", "sz", "szCs", "highlight", "u", "effect", "bdr", "shd"),
    *("fitText", "vertAlign", *_RUN_END),
)
_MOST_STYLES = 2_000  # that are remembered
_TWINS = {"b": "bCs", "i": "iCs", "sz": "szCs"}
_SYMBOL_FONT = re.compile("symbol|dings|emoji", re.IGNORECASE)
_CHINESE_FONT = re.compile(
    "[\u4e00-\u9fff]|sim(?:sun|hei)|song|kai|hei\\b|heiti|dengxian|ming|cjk|han s|pingfang"
    "| [st]c\\b",
    re.IGNORECASE,
)
_ARABIC_SCRIPT_FONT = re.compile(
    "ukij|alkatip|^alp |uighur|uyghur|arabic|naskh|nastal|amiri|scheherazade", re.IGNORECASE
)
_FONT_WITH_ARABIC = re.compile(
    "(?:arial|calibri|courier new|segoe ui|tahoma|times new roman|dejavu sans)$", re.IGNORECASE
)
_RIGHT_TO_LEFT_WORDS = regex.compile(
    rf"(?<!{RIGHT_TO_LEFT_LETTER})({RIGHT_TO_LEFT_LETTER}++(?:\W++{RIGHT_TO_LEFT_LETTER}++)+)"
)
_LEFT_TO_RIGHT_RUN = regex.compile(
    r"(\p{Bidi_Class=L}(?:[^\p{Bidi_Class=R}\p{Bidi_Class=AL}]*[\p{Bidi_Class=L}0-9])?)"
)


def put_property(parent: Element, name: str, order: tuple[str, ...]) -> Element:
    """Finds a child, or adds it before those that follow it in `order`."""
    if (child := child_of(parent, name)) is None:
        later = order[order.index(name) :]
        namespace = namespace_of(parent)
        places = (
            place
            for place, sibling in enumerate(parent)
            if name_of(sibling) in later or namespace_of(sibling) != namespace
        )
        parent.insert(next(places, len(parent)), child := etree.Element(namespace + name))
    return child


def remove_properties(parent: Element, *names: str) -> None:
    for child in list(parent.iterchildren(*(f"{{*}}{name}" for name in names))):
        parent.remove(child)


def value_of(element: Element | None) -> str | None:
    """That of a property, which is "1" if it has none."""
    return None if element is None else element.get(f"{namespace_of(element)}val", "1")


@cache
def font_for(script: str, font: str) -> str:
    """The font if it suits the script, or else one that comes with Office."""
    if _SYMBOL_FONT.search(font):
        return font
    if script in ("Hans", "Hant"):
        return font if _CHINESE_FONT.search(font) else "SimSun" if script == "Hans" else "PMingLiU"
    if script == "Arab":
        is_able = _ARABIC_SCRIPT_FONT.search(font) or _FONT_WITH_ARABIC.match(font)
        return font if is_able else "Arial"
    if script in ("Latn", "Cyrl") and (
        _CHINESE_FONT.search(font) or _ARABIC_SCRIPT_FONT.search(font)
    ):
        return "Times New Roman"
    return font


class RunStyles:
    """Carries the look of text over to the target's script, and writes runs in that script."""

    def __init__(self, texts: Texts, namespace: str) -> None:
        self._texts, self._w = texts, namespace
        self._script, self._locale = script_of(texts.upload.target), locale_of(texts.upload.target)
        self._styles: dict[tuple[Hashable, bool], Style | None] = {}
        # The attributes that name the language, and the fonts, of the target's script.
        self._language, self._fonts = "val", ["ascii", "hAnsi"]
        if texts.target_is_rtl:
            self._language, self._fonts = "bidi", ["cs"]
        elif self._script in ("Hans", "Hant", "Jpan", "Kore"):
            self._language, self._fonts = "eastAsia", ["eastAsia"]

    def style(self, properties: Element | None, text: str) -> Style | None:
        """The style for the translation of a run, or None if its letters stand for symbols."""
        key = Style.of(properties).key, has_right_to_left(text)
        if key not in self._styles:
            if len(self._styles) > _MOST_STYLES:
                self._styles.clear()
            self._styles[key] = self._new_style(properties, has_rtl_letters=key[1])
        return self._styles[key]

    def adapt(self, properties: Element, *, was_complex: bool) -> None:
        """Makes the size and emphasis that the source showed hold for the target's script."""
        for plain, complex_ in _TWINS.items():
            if was_complex:
                self._copy(properties, complex_, plain)
            if self._texts.target_is_rtl:
                remove_properties(properties, complex_)
                self._copy(properties, plain, complex_)
        fonts = child_of(properties, "rFonts")
        if fonts is not None and script_of(self._texts.upload.source) != self._script:
            for slot in self._fonts:
                if font := fonts.get(self._w + slot):
                    fonts.set(self._w + slot, font_for(self._script, font))

    def label(self, language: Element) -> None:
        language.set(self._w + self._language, self._locale)

    def new_runs(self, style: Style, text: str) -> list[Element]:
        """Word orders the words of a run by its flag, so each direction gets its own runs."""
        is_rtl = self._texts.target_is_rtl
        if is_rtl and text.isascii() and any(map(str.isalnum, text)):
            return [self._new_run(style, text, is_rtl=False)]
        parts = (_LEFT_TO_RIGHT_RUN if is_rtl else _RIGHT_TO_LEFT_WORDS).split(text)
        return [
            self._new_run(style, part, is_rtl=is_rtl != (index % 2 == 1))
            for index, part in enumerate(parts)
            if part
        ]

    def _new_run(self, style: Style, text: str, *, is_rtl: bool) -> Element:
        run = etree.Element(f"{self._w}r")
        properties = (
            run.makeelement(f"{self._w}rPr")
            if style.properties is None
            else deepcopy(style.properties)
        )
        run.append(properties)
        if is_rtl:
            put_property(properties, "rtl", _RUN_END)
        self.label(put_property(properties, "lang", _RUN_END))
        etree.SubElement(run, f"{self._w}t", {XML_SPACE: "preserve"}).text = text
        return run

    def _new_style(self, old: Element | None, *, has_rtl_letters: bool) -> Style | None:
        if old is None:
            return Style()
        properties = deepcopy(old)
        if (fonts := child_of(properties, "rFonts")) is not None:
            if fonts.get(f"{self._w}ascii", "").startswith(("Wingdings", "Webdings", "Symbol")):
                return None
            fonts.attrib.pop(f"{self._w}hint", "")
            if not fonts.attrib:
                properties.remove(fonts)
        is_flagged = any(is_on(value_of(child_of(old, flag))) for flag in ("rtl", "cs"))
        self.adapt(properties, was_complex=is_flagged or has_rtl_letters)
        remove_properties(properties, "lang", "rtl", "cs", "noProof")
        is_raised = value_of(child_of(properties, "vertAlign")) == "superscript"
        return Style.of(properties, SUPERSCRIPT if is_raised else SPAN)

    def _copy(self, properties: Element, old: str, new: str) -> None:
        if (source := child_of(properties, old)) is not None:
            copy = put_property(properties, new, _RUN_ORDER)
            copy.attrib.clear()
            copy.attrib.update(dict(source.attrib))
