"""Android's strings.xml."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from xml.parsers import expat

from tilmach_common import limits
from tilmach_common.text.cldr import plural_categories
from tilmach_formats.document import Document, UnknownFormatError, Upload, check_count
from tilmach_formats.resources.android_text import START_TAG, AndroidText
from tilmach_formats.resources.resource import Resource
from tilmach_formats.splice import Splice
from tilmach_formats.values import NOT_TEXT

_ENCODING = r"""\s*<\?xml[^<>]*?encoding\s*=\s*["']([\w.:-]+)"""
_TAG = re.compile(START_TAG)
_REFERENCE = re.compile(r"\s*[@?][\w.:/*+]+\s*")
_DEEPEST = 3  # resources, plurals, item; what is deeper is part of a string


@dataclass
class _Element:
    """With its places in the file's text, which lxml does not give."""

    name: str
    attributes: dict[str, str]
    start: int
    content_start: int
    content_end: int = 0
    end: int = 0
    children: list["_Element"] = field(default_factory=list)


def open_android(upload: Upload) -> Document:
    declared = re.match(_ENCODING, upload.data[:200].decode("latin-1"))
    splice = Splice(upload.text(declared[1] if declared else ""))
    root = _parse(upload, splice.source)
    if (declared := re.match(_ENCODING, splice.source)) and declared[1].lower() != "utf-8":
        splice.replace(declared.span(1), "utf-8")
    strings = _Strings(splice, upload.target)
    for element in root.children:
        strings.add(element)
    return strings.resource.document


class _Strings:
    def __init__(self, splice: Splice, target: str) -> None:
        self._splice, self._categories = splice, plural_categories(target)
        self.resource = Resource(splice.encode)
        self._kept = self.resource.document.kept_texts

    def add(self, element: _Element) -> None:
        kind = element.attributes.get("type") if element.name == "item" else element.name
        key = element.attributes.get("name", "")
        if product := element.attributes.get("product"):
            key += f"@{product}"
        items = [child for child in element.children if child.name == "item"]
        if kind not in ("string", "string-array", "array", "plurals"):
            return
        if "false" in map(element.attributes.get, ("translatable", "translate")):
            self._kept["marked as not for translation"] += 1 if kind == "string" else len(items)
        elif kind == "string":
            self._add_text(key, element, partial(self._write, element))
        elif kind == "plurals":
            self._add_plurals(key, items)
        else:
            for index, item in enumerate(items):
                self._add_text(f"{key}[{index}]", item, partial(self._write, item))

    def _add_text(self, key: str, element: _Element, write: Callable[[str], None]) -> None:
        content = self._content(element)
        check_count("characters in one string", len(content), limits.MAX_TEXT_CHARACTERS)
        if _REFERENCE.fullmatch(content):
            self._kept[NOT_TEXT] += 1
        else:
            text = AndroidText(content)
            self.resource.add(key, text.text, lambda new: write(text.content(new)))

    def _add_plurals(self, key: str, items: list[_Element]) -> None:
        """Categories that the target lacks go. Those that the source lacks copy its other."""
        forms = {item.attributes.get("quantity", ""): item for item in items}
        wanted = self._categories if self._categories and "other" in forms else list(forms)
        for quantity, item in forms.items():
            write = partial(self._write, item)
            if quantity not in wanted:
                self._splice.replace((item.start - len(self._space_before(item)), item.end), "")
                continue
            if quantity == "other":
                missing = [name for name in wanted if name not in forms]
                write = partial(self._write_other, item, missing)
                write(self._content(item))
            self._add_text(f"{key}[{quantity}]", item, write)

    def _write(self, element: _Element, content: str) -> None:
        self._splice.replace((element.content_start, element.content_end), content)

    def _write_other(self, item: _Element, missing: list[str], content: str) -> None:
        space = self._space_before(item)
        copies = (f'<item quantity="{name}">{content}</item>{space}' for name in missing)
        self._splice.replace((item.start, item.start), "".join(copies))
        self._write(item, content)

    def _content(self, element: _Element) -> str:
        return self._splice.source[element.content_start : element.content_end]

    def _space_before(self, element: _Element) -> str:
        source = self._splice.source
        return source[source.rindex(">", 0, element.start) + 1 : element.start]


def _parse(upload: Upload, text: str) -> _Element:
    data = text.encode()
    parser = expat.ParserCreate("utf-8")
    parents = [_Element("", {}, 0, 0)]
    depth = count = bytes_done = characters_done = 0

    def place() -> int:
        nonlocal bytes_done, characters_done
        characters_done += len(data[bytes_done : parser.CurrentByteIndex].decode())
        bytes_done = parser.CurrentByteIndex
        return characters_done

    def tag_end(start: int) -> int:
        tag = _TAG.match(text, start)
        assert tag
        return tag.end()

    def start(name: str, attributes: dict[str, str]) -> None:
        nonlocal depth, count
        if not depth and name != "resources":
            raise UnknownFormatError(
                f"{upload.name}: of XML files, only Android's <resources> are translated"
            )
        depth, count = depth + 1, count + 1
        check_count("elements", count, limits.MAX_FILE_ITEMS)
        if depth <= _DEEPEST:
            element = _Element(name, attributes, place(), tag_end(place()))
            parents[-1].children.append(element)
            parents.append(element)

    def end(_: str) -> None:
        nonlocal depth
        if depth <= _DEEPEST:
            element = parents.pop()
            if text.endswith("/>", 0, element.content_start):
                element.content_end = element.end = element.content_start
            else:
                element.content_end, element.end = place(), tag_end(place())
        depth -= 1

    def refuse_entity(*_: object) -> None:
        line = parser.CurrentLineNumber
        raise upload.error("it uses an entity of its own, which is not expanded", line)

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse_entity
    try:
        parser.Parse(data, True)
    except expat.ExpatError as error:
        raise upload.error("this is not well-formed XML", error.lineno) from None
    return parents[0].children[0]
