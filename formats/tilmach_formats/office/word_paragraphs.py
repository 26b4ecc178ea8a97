"""Reads a Word paragraph as text, and what is around and between it: links, fields, revisions."""

from collections.abc import Iterator
from copy import deepcopy
from functools import partial

from tilmach_formats.markup.inline import BETWEEN_WORDS, BREAK, LINK, SPAN, UNSEEN
from tilmach_formats.office.elements import child_of, name_of, namespace_of, replace_children
from tilmach_formats.office.runs import Content, Group, Text, Whole
from tilmach_formats.office.word_runs import RunStyles
from tilmach_formats.scripts import LEFT_TO_RIGHT_LETTERS, has_right_to_left
from tilmach_formats.two_pass import Texts
from tilmach_formats.xml_files import Element

_AROUND_RUNS = frozenset(
    {"bdo", "customXml", "dir", "fldSimple", "hyperlink", "ins", "moveTo", "sdt", "sdtContent"}
    | {"smartTag"}
)
# Word writes the results of these anew from data that is not translated.
_COMPUTED_FIELDS = frozenset(
    {"=", "ADDIN", "AUTHOR", "CITATION", "CREATEDATE", "DATE", "EDITTIME", "EMBED", "FILENAME"}
    | {"FILESIZE", "LASTSAVEDBY", "MERGEFIELD", "NOTEREF", "NUMCHARS", "NUMPAGES", "NUMWORDS"}
    | {"PAGE", "PAGEREF", "PRINTDATE", "REVNUM", "SAVEDATE", "SECTION", "SECTIONPAGES", "SEQ"}
    | {"TEMPLATE", "TIME", "USERINITIALS", "USERNAME"}
)
_COMPUTED_CONTROLS = ("{*}date", "{*}checkbox", "{*}citation")
_KEPT = {
    "del": "a tracked deletion",
    "moveFrom": "a tracked deletion",
    "oMath": "in an equation",
    "oMathPara": "in an equation",
}
_BREAKS = ("br", "cr", "tab", "ptab", "fldChar", "instrText")
_UNSEEN = ("commentReference", "annotationRef")


def children_of(parent: Element) -> list[Element]:
    """Without its properties, which come first."""
    return [child for child in parent if not name_of(child).endswith("Pr")]


def refill(parent: Element, children: list[Element]) -> list[Element]:
    old = children_of(parent)
    replace_children(parent, old, children, len(parent) - len(old))
    return [parent]


class ParagraphReader:
    """Turns the children of paragraphs into content to translate, and counts what it keeps."""

    def __init__(self, styles: RunStyles, texts: Texts) -> None:
        self._styles, self._texts = styles, texts

    def content(self, parent: Element) -> list[Content]:
        return self._content([part for child in children_of(parent) for part in _split(child)])

    def _content(self, elements: list[Element]) -> list[Content]:
        """A field that ends in another paragraph is left as marks, which no word may cross."""
        fields = _fields(elements)
        content: list[Content] = []
        index = 0
        while index < len(elements):
            if index in fields:
                middle, end = fields[index]
                content.append(self._field(elements[index : end + 1], middle - index))
                index = end + 1
            else:
                content.append(self._element(elements[index]))
                index += 1
        return content

    def _field(self, elements: list[Element], middle: int) -> Content:
        start, result, end = elements[: middle + 1], elements[middle + 1 : -1], elements[-1:]
        code = "".join(run.findtext("{*}instrText") or "" for run in start)
        if not result or _is_computed(code):
            return self._kept(elements, "computed by a field", BETWEEN_WORDS)
        return Group(self._content(result), LINK, lambda content: start + content + end)

    def _element(self, element: Element) -> Content:
        name = name_of(element)
        if name == "r":
            return self._run(element)
        if name not in _AROUND_RUNS:
            role = BETWEEN_WORDS if name.startswith("oMath") else UNSEEN
            return self._kept([element], _KEPT.get(name, ""), role)
        control = child_of(element, "sdtPr")
        if _is_computed(element.get(f"{namespace_of(element)}instr", "")) or (
            control is not None and any(True for _ in control.iterchildren(*_COMPUTED_CONTROLS))
        ):
            return self._kept([element], "computed by a field", BETWEEN_WORDS)
        wrap = _redirected if name in ("dir", "bdo") else refill
        role = LINK if name in ("hyperlink", "fldSimple") else SPAN
        return Group(self.content(element), role, partial(wrap, element))

    def _run(self, run: Element) -> Content:
        name = name_of(run[-1]) if len(run) else "rPr"
        if name == "t":
            text = (run[-1].text or "").replace("\n", " ")
            style = self._styles.style(child_of(run, "rPr"), text)
            return Text(style, text) if style else Whole([run], BETWEEN_WORDS)
        if name == "rPr" or name in _UNSEEN:
            return Whole([run], UNSEEN)
        return Whole([run], BREAK if name in _BREAKS else BETWEEN_WORDS)

    def _kept(self, elements: list[Element], reason: str, role: str) -> Whole:
        if not self._texts.is_writing:
            parts = (part for element in elements for part in element.iter("{*}t", "{*}delText"))
            text = "".join(part.text or "" for part in parts)
            if reason:
                self._texts.keep(reason, text)
            elif elements[0].find(".//{*}p") is None:  # paragraphs inside have their own turn
                self._texts.skip("in an element that is not known", text)
        return Whole(elements, role)


def _split(element: Element) -> Iterator[Element]:
    """Cuts a run into runs of one child each, in its place."""
    parts = children_of(element) if len(element) > 1 and name_of(element) == "r" else []
    yield element
    properties = child_of(element, "rPr") if len(parts) > 1 else None
    for part in parts[1:]:
        run = element.makeelement(element.tag)
        element.addnext(run)
        run.extend([part] if properties is None else [deepcopy(properties), part])
        yield (element := run)


def _fields(elements: list[Element]) -> dict[int, tuple[int, int]]:
    """From where each whole field begins to where its result follows and where it ends."""
    fields: dict[int, tuple[int, int]] = {}
    unfinished: list[list[int]] = []
    for index, element in enumerate(elements):
        if not len(element) or name_of(mark := element[-1]) != "fldChar":
            continue
        kind = mark.get(f"{namespace_of(mark)}fldCharType")
        if kind == "begin":
            unfinished.append([index])
        elif kind == "separate" and unfinished:
            unfinished[-1].append(index)
        elif unfinished:
            begin, middle, *_ = *unfinished.pop(), index
            fields[begin] = middle, index
    return fields


def _is_computed(code: str) -> bool:
    word = "".join(code.split()[:1]).upper()
    return word in _COMPUTED_FIELDS or word.startswith("=")


def _redirected(embedding: Element, children: list[Element]) -> list[Element]:
    """An embedding or override takes the direction of the words that are now in it."""
    text = "".join(part for child in children for part in child.itertext())
    if has_right_to_left(text) or LEFT_TO_RIGHT_LETTERS.search(text):
        embedding.set(f"{namespace_of(embedding)}val", "rtl" if has_right_to_left(text) else "ltr")
    return refill(embedding, children)
