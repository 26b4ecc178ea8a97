"""The parts of a Word document: body, headers, footers, notes, comments, styles and numbering."""

import re

from lxml import etree

from tilmach_formats.markup.inline import BETWEEN_WORDS, Inline
from tilmach_formats.office.drawing import translate_drawings
from tilmach_formats.office.elements import child_of, name_of, namespace_of, translate_attributes
from tilmach_formats.office.package import Editor, Package
from tilmach_formats.office.runs import elements_of, text_in, translate_runs
from tilmach_formats.office.word_layout import WordLayout
from tilmach_formats.office.word_paragraphs import ParagraphReader, refill
from tilmach_formats.office.word_runs import RunStyles, remove_properties, value_of
from tilmach_formats.two_pass import Texts
from tilmach_formats.xml_files import Element

_STORIES = ("document.glossary", "header", "footer", "footnotes", "endnotes", "comments")
_STYLES = ("wordprocessingml.styles+xml", "ms-word.stylesWithEffects+xml")
_WORTHLESS = ("proofErr", "lastRenderedPageBreak", "softHyphen")  # once the text has changed
_LABELS = {
    "hyperlink": "tooltip",
    "listEntry": "val",
    "tblCaption": "val",
    "tblDescription": "val",
    "helpText": "val",
    "statusText": "val",
}
# Text that a careless program wrote outside any run, or in a shape outside any paragraph.
_STRAY_TEXT = (
    ".//w:t[not(parent::w:r)"
    " or not(ancestor::*[self::w:p or self::w:pict or self::w:drawing][1][self::w:p])]"
)
_OLD_SHAPES = "{urn:schemas-microsoft-com:vml}*"
_LEVEL_NUMBERS = re.compile(r"(%\d(?:[.-]%\d)*)")


class Word:
    """Gives the editors of one Word document's parts."""

    def __init__(self, package: Package, main: str, texts: Texts) -> None:
        self._package, self._main, self._texts = package, main, texts
        styles = next((package.root(name) for name in package.related(main, "styles")), None)
        self._layout = WordLayout(texts, styles)
        self._runs: dict[str, RunStyles] = {}
        self.translate_cell = texts.translate

    def editors(self) -> dict[str, Editor]:
        parts = self._package.parts
        stories = [self._main, *parts(*(f"wordprocessingml.{name}+xml" for name in _STORIES))]
        editors: dict[str, Editor] = dict.fromkeys(stories, self._story)
        editors |= dict.fromkeys(parts("wordprocessingml.numbering+xml"), self._numbering)
        if self._texts.is_writing:
            editors |= dict.fromkeys(parts(*_STYLES), self._styles)
            editors |= dict.fromkeys(parts("wordprocessingml.settings+xml"), self._settings)
        return editors

    def _run_styles(self, root: Element) -> RunStyles:
        namespace = namespace_of(root)
        if namespace not in self._runs:
            self._runs[namespace] = RunStyles(self._texts, namespace)
        return self._runs[namespace]

    def _story(self, root: Element) -> None:
        texts, w, styles = self._texts, namespace_of(root), self._run_styles(root)
        etree.strip_elements(root, *(w + name for name in _WORTHLESS))
        self._drop_phonetic_guides(root, w)
        reader = ParagraphReader(styles, texts)
        for paragraph in list(root.iter(f"{w}p")):
            content = reader.content(paragraph)
            translation = translate_runs(content, texts)
            if not texts.is_writing:
                continue
            source = text_in(content)
            if translation is not None:
                _unbind_controls(paragraph, w)
            if source:
                refill(paragraph, elements_of(translation or content, styles.new_runs))
            self._layout.turn_paragraph(paragraph, source, text_in(translation or content))
        self._labels(root, w)
        translate_drawings(root, texts)
        if texts.is_writing:
            self._layout.turn_part(root, w)
            for properties in root.iter(f"{w}rPr"):  # of list numbers, tabs and note marks
                if child_of(properties.getparent(), "t") is None:
                    self._adapt(properties)

    def _labels(self, root: Element, w: str) -> None:
        for element in root.iter(*(w + name for name in _LABELS)):
            translate_attributes(element, self._texts, w + _LABELS[name_of(element)], longest=255)
        for item in root.iter(f"{w}listItem"):
            label = item.get(f"{w}displayText") or item.get(f"{w}value", "")
            item.set(f"{w}displayText", self._texts.translate(label, longest=255))
        for shape in root.iter(_OLD_SHAPES):
            translate_attributes(shape, self._texts, "alt", "string")
        for stray in root.xpath(_STRAY_TEXT, namespaces={"w": w[1:-1]}):
            stray.text = self._texts.translate(stray.text or "")
        for _ in root.iter(f"{w}altChunk"):
            self._texts.skip("an embedded file")

    def _drop_phonetic_guides(self, root: Element, w: str) -> None:
        """They spell the source's words, so only the text under them goes on."""
        for guide in list(root.iter(f"{w}ruby")):
            self._texts.skip("a phonetic guide, which is removed")
            words = "".join(part.text or "" for part in guide.iterfind(f"{w}rubyBase//{w}t"))
            guide.clear()
            guide.tag, guide.text = f"{w}t", words

    def _numbering(self, root: Element) -> None:
        """Translates labels such as "Chapter %1"."""
        w = namespace_of(root)
        for level in root.iter(f"{w}lvl"):
            label = child_of(level, "lvlText")
            if label is None or value_of(child_of(level, "numFmt")) == "bullet":
                continue
            source = label.get(f"{w}val", "")
            if any(map(str.isalpha, source)):
                label.set(f"{w}val", self._list_label(source))
        if self._texts.is_writing:
            self._styles(root)

    def _list_label(self, label: str) -> str:
        inline = Inline[str]()
        for index, part in enumerate(_LEVEL_NUMBERS.split(label)):
            if index % 2:
                inline.empty(part, BETWEEN_WORDS)
            else:
                inline.text(part)
        parts = self._texts.translate_inline(inline)
        return label if parts is None else "".join(number or text for _, text, number in parts)

    def _styles(self, root: Element) -> None:
        w = namespace_of(root)
        self._layout.turn_part(root, w)
        for properties in root.iter(f"{w}rPr"):
            self._adapt(properties)
        for language in root.iter(f"{w}lang"):
            self._run_styles(root).label(language)

    def _adapt(self, properties: Element) -> None:
        self._run_styles(properties).adapt(properties, was_complex=self._texts.source_is_rtl)
        if not self._texts.target_is_rtl:
            remove_properties(properties, "rtl", "cs")

    def _settings(self, root: Element) -> None:
        for language in root.iter("{*}themeFontLang"):  # which chooses among the theme's fonts
            self._run_styles(root).label(language)


def _unbind_controls(paragraph: Element, w: str) -> None:
    """On opening, Word would fill a bound content control again from untranslated data."""
    for control in (*paragraph.iterancestors(f"{w}sdt"), *paragraph.iter(f"{w}sdt")):
        properties = child_of(control, "sdtPr")
        if properties is not None and child_of(properties, "date") is None:
            remove_properties(properties, "dataBinding")
