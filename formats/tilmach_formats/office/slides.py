"""The parts of a PowerPoint presentation: slides, notes, comments, layouts and masters."""

from functools import partial

from tilmach_formats.office.drawing import translate_drawings
from tilmach_formats.office.elements import translate_attributes
from tilmach_formats.office.package import Editor, Package
from tilmach_formats.two_pass import Texts
from tilmach_formats.xml_files import Element

_SLIDES = (
    "presentationml.slide+xml",
    "presentationml.notesSlide+xml",
    "ms-powerpoint.comments+xml",
)
_TEMPLATES = ("slideLayout", "slideMaster", "notesMaster", "handoutMaster")


class Slides:
    """Gives the editors of one presentation's parts."""

    def __init__(self, package: Package, main: str, texts: Texts) -> None:
        self._package, self._main, self._texts = package, main, texts
        self.translate_cell = texts.translate

    def editors(self) -> dict[str, Editor]:
        parts, translate = self._package.parts, partial(translate_drawings, texts=self._texts)
        templates = parts(*(f"presentationml.{name}+xml" for name in _TEMPLATES))
        return {
            **dict.fromkeys(parts(*_SLIDES), translate),
            **dict.fromkeys(templates, partial(translate, is_template=True)),
            **dict.fromkeys(parts("presentationml.comments+xml"), self._comments),
            self._main: self._presentation,
        }

    def _presentation(self, root: Element) -> None:
        translate_drawings(root, self._texts)  # the default style of text
        for section in root.iter("{*}section"):
            translate_attributes(section, self._texts, "name")
        if self._texts.turns:
            root.set("rtl", str(int(self._texts.target_is_rtl)))

    def _comments(self, root: Element) -> None:
        for comment in root.iter("{*}text"):
            comment.text = self._texts.translate(comment.text or "")
