"""XLIFF 1.2 and 2."""

import copy
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from lxml import etree

from tilmach_common.rpc.warnings import quality_of
from tilmach_common.text.tags import canonical_tag
from tilmach_common.v1.translator_pb2 import FORMAT_HTML, Translation
from tilmach_formats.document import Document, Upload, review_notes
from tilmach_formats.markup.inline import BETWEEN_WORDS, BREAK, UNSEEN, Inline
from tilmach_formats.markup.layout import Kind
from tilmach_formats.xml_files import XML_LANG, XML_SPACE, Element, local_name, parse_xml, xml_text

XLIFF_SUFFIXES = (".xlf", ".xliff", ".sdlxliff", ".mqxliff")

_AROUND_TEXT = frozenset(("g", "hi", "mrk", "pc"))  # TMX's too; the others hold codes, or nothing
_STANDALONE = frozenset(("ph", "x"))
_BEGINNINGS = {"bpt": "ept", "bx": "ex", "sc": "ec"}  # with what ends each
_ORIGIN = "Tilmach"
_UNSTARTED = ("new", "needs-translation", "initial")


class _Codes(NamedTuple):
    beginning: Element
    end: Element


_Item = Element | _Codes | None  # None is a line break


def segment_text(element: Element) -> str:
    """Without its inline codes."""
    parts = [element.text or ""]
    for child in element:
        name = local_name(child)
        parts += (
            segment_text(child) if name in _AROUND_TEXT else " " * (name in _STANDALONE),
            child.tail or "",
        )
    return "".join(parts)


def xliff_pairs(upload: Upload) -> Iterator[tuple[int, str, str]]:
    """Each finished translation with its line."""
    root = _parse(upload)
    swapped = any(canonical_tag(tag or "") == upload.target for tag in _languages(root, "source"))
    _check_languages(
        root, upload._replace(source=upload.target, target=upload.source) if swapped else upload
    )
    for unit in root.iter("{*}trans-unit", "{*}segment"):
        source, target = unit.find("{*}source"), unit.find("{*}target")
        if source is None or target is None or _is_unfinished(unit, target):
            continue
        texts = segment_text(source), segment_text(target)
        yield unit.sourceline or 0, texts[swapped], texts[not swapped]


def open_xliff(upload: Upload) -> Document:
    root = _parse(upload)
    _check_languages(root, upload)
    for holder in root.iter("{*}file") if _is_old(root) else (root,):
        name = "target-language" if _is_old(root) else "trgLang"
        holder.set(name, holder.get(name) or upload.target)
    tree = root.getroottree()
    document = Document(
        lambda: etree.tostring(tree, encoding="UTF-8", xml_declaration=True),
        FORMAT_HTML,
        is_bilingual=True,
    )
    for unit in list(root.iter("{*}trans-unit", "{*}segment")):
        for source, target, whole in _open_segments(unit):
            inline = Inline[_Item]()
            _describe(source, inline, _inherited(source, XML_SPACE) == "preserve")
            document.add(inline.html, partial(_fill, inline, target, whole))
    return document


def _parse(upload: Upload) -> Element:
    root = parse_xml(upload)
    if local_name(root) != "xliff":
        raise upload.error("this is not XLIFF")
    return root


def _is_old(root: Element) -> bool:
    return not root.get("version", "1").startswith("2")


def _languages(root: Element, side: str) -> list[str | None]:
    files = (file.get(f"{side}-language") for file in root.iter("{*}file"))
    return [root.get("srcLang" if side == "source" else "trgLang"), *files]


def _check_languages(root: Element, upload: Upload) -> None:
    for side in ("source", "target"):
        for declared in _languages(root, side):
            upload.check_language(side, declared)


def _inherited(element: Element, name: str) -> str | None:
    return next(
        filter(None, (each.get(name) for each in (element, *element.iterancestors()))), None
    )


def _is_unfinished(unit: Element, target: Element) -> bool:
    state = target.get("state") or unit.get("state") or ""
    return state in _UNSTARTED or state.startswith("needs-") or "needs-" in unit.get("subState", "")


def _open_segments(unit: Element) -> Iterator[tuple[Element, Element, Element]]:
    """Each source that is neither locked nor translated, where its translation goes, and the
    target element that holds that."""
    source = next(
        (each for tag in ("seg-source", "source") for each in unit.findall(f"{{*}}{tag}")), None
    )
    locked = _inherited(unit, "translate") == "no" or unit.get("approved") == "yes"
    locked |= any(k.endswith("locked") and v in ("true", "locked") for k, v in unit.items())
    if source is None or locked or not segment_text(source).strip():
        return
    target = unit.find("{*}target")
    state = None if target is None else target.get("state") or unit.get("state")
    if state in ("final", "signed-off", "reviewed"):
        return
    sources = source.findall(".//{*}mrk[@mtype='seg']")
    if target is None or not (len(target) or segment_text(target).strip()):
        target = _new_target(source, target)
    if not sources:
        text = segment_text(target).strip()
        if not text or (state in _UNSTARTED and text == segment_text(source).strip()):
            yield source, target, target
    closed = {each.get("id") for each in unit.iterfind(".//{*}seg[@locked='true']")}
    places = {each.get("mid"): each for each in target.iterfind(".//{*}mrk[@mtype='seg']")}
    for own in sources:
        place = places.get(own.get("mid"))
        if place is not None and own.get("mid") not in closed and not segment_text(place).strip():
            yield own, place, target


def _new_target(source: Element, old: Element | None) -> Element:
    """An empty one, with the source's segments if it has any."""
    target = copy.deepcopy(source)
    target.tag = str(source.tag).removesuffix(local_name(source)) + "target"
    target.attrib.pop(XML_LANG, "")
    for holder in target.findall(".//{*}mrk[@mtype='seg']") or [target]:
        holder.text = None
        del holder[:]
    if old is not None:
        target.attrib.update(dict(old.items()))
        target.tail = old.tail
        next(old.iterancestors()).replace(old, target)
    else:
        source.addnext(target)
    return target


def _describe(element: Element, inline: Inline[_Item], keeps_lines: bool) -> None:
    def add(text: str | None) -> None:
        for index, line in enumerate((text or "").split("\n") if keeps_lines else [text or ""]):
            if index:
                inline.empty(None, BREAK)
            inline.text(line)

    add(element.text)
    ends = _paired_codes(element)
    closing = set(ends.values())
    for child in element:
        name = local_name(child)
        kept = child.get("mtype") == "protected" or child.get("translate") == "no"
        if name in _AROUND_TEXT and not kept:
            inline.open(child)
            _describe(child, inline, keeps_lines)
            inline.close()
        elif child in closing:
            inline.close()
        elif child in ends:
            inline.open(_Codes(child, ends[child]))
        else:
            inline.empty(child, BETWEEN_WORDS if kept or name in _STANDALONE else UNSEEN)
        add(child.tail)


def _paired_codes(element: Element) -> dict[Element, Element]:
    """The child that ends each child that begins something, where they nest properly."""
    ends, waiting = {}, []
    for child in element:
        if local_name(child) in _BEGINNINGS:
            waiting.append(child)
        elif waiting and local_name(child) == _BEGINNINGS[local_name(waiting[-1])]:
            own = {waiting[-1].get(name) for name in ("id", "rid")} - {None}
            if own & {child.get(name) for name in ("id", "rid", "startRef")}:
                ends[waiting.pop()] = child
    return ends


def _fill(inline: Inline[_Item], place: Element, target: Element, translation: Translation) -> None:
    place.text = None
    del place[:]
    stack: list[tuple[Element, Element | None]] = [(place, None)]  # with the code that is owed
    for kind, text, item in inline.read(translation.text):
        parent = stack[-1][0]
        if kind == Kind.CLOSE:
            _append_copy(*stack.pop())
        elif item is None:
            _append_text(parent, text or "\n")
        elif isinstance(item, _Codes):
            _append_copy(parent, item.beginning)
            stack.append((parent, item.end))
        elif kind == Kind.OPEN:
            stack.append((etree.SubElement(parent, item.tag, dict(item.items())), None))
        else:
            _append_copy(parent, item)
    unit = next(target.iterancestors())
    if local_name(unit) == "segment":
        unit.set("state", "translated")
        if not translation.approved:
            unit.set("subState", "tilmach:needs-review")
    elif not translation.approved:
        target.set("state", "needs-review-translation")
        target.set("state-qualifier", "mt-suggestion")
    elif target.get("state-qualifier") != "mt-suggestion":
        target.set("state", "translated")
        target.set("state-qualifier", "leveraged-tm")
    if not translation.approved:
        _annotate(unit, place, translation, review_notes(inline.html, translation, is_html=True))


def _annotate(unit: Element, place: Element, translation: Translation, notes: list[str]) -> None:
    """Notes hold the warnings and the quality. XLIFF 1.2 also has an attribute for the quality."""
    namespace = str(unit.tag).removesuffix(local_name(unit))
    quality = quality_of(translation)
    if quality is not None:
        notes = [f"quality {quality:.0f}", *notes]
    if not notes:
        return
    if local_name(unit) == "segment":
        parent = next(unit.iterancestors())
        if (holder := parent.find("{*}notes")) is None:
            holder = etree.Element(f"{namespace}notes")
            next(parent.iterchildren("{*}originalData", "{*}segment", "{*}ignorable")).addprevious(
                holder
            )
        for text in notes:
            etree.SubElement(holder, f"{namespace}note", category=_ORIGIN).text = xml_text(text)
        return
    added = [etree.Element(f"{namespace}note", {"from": _ORIGIN}) for _ in notes]
    for note, text in zip(added, notes, strict=True):
        note.text = xml_text(text)
    if quality is not None and local_name(place) == "target":
        suggestion = etree.Element(f"{namespace}alt-trans", {"match-quality": f"{quality:.0f}%"})
        suggestion.set("origin", _ORIGIN)
        suggestion.append(etree.Element(place.tag))
        suggestion[0].text = segment_text(place)
        added.append(suggestion)
    # Elements of other namespaces must stay last.
    *_, last = (child for child in unit if str(child.tag).startswith(namespace))
    for element in reversed(added):
        last.addnext(element)


def _append_copy(parent: Element, code: Element | None) -> None:
    if code is not None:
        parent.append(copy.deepcopy(code))
        parent[-1].tail = None


def _append_text(element: Element, text: str) -> None:
    if len(element):
        element[-1].tail = (element[-1].tail or "") + text
    else:
        element.text = (element.text or "") + text
