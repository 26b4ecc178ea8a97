"""XLIFF 1.2 and 2."""

import copy
from collections import Counter
from collections.abc import Iterator
from functools import partial

from lxml import etree

from tilmach_common.rpc.warnings import quality_of
from tilmach_common.v1.translator_pb2 import FORMAT_HTML, Translation
from tilmach_formats.bilingual.codes import CodedText, has_subflow, html_pair, segment_text
from tilmach_formats.bilingual.locales import (
    OTHER_LANGUAGES,
    language_of,
    other_languages,
    tags_for,
)
from tilmach_formats.bilingual.xliff_segments import ORIGIN, SEGMENT_MARKS, Segment, segments_of
from tilmach_formats.document import Document, Upload, review_notes
from tilmach_formats.pairs import Pair
from tilmach_formats.xml_files import (
    CONTROL_REASON,
    XML_LANG,
    Element,
    has_control,
    local_name,
    parse_xml,
    write_xml,
    xml_text,
)

XLIFF_SUFFIXES = (".xlf", ".xliff", ".sdlxliff", ".mqxliff")


def xliff_pairs(upload: Upload, left_out: Counter[str]) -> Iterator[Pair]:
    """Each finished segment. A file may be in either direction."""
    files = _files(_parse(upload))
    forward = _files_between(files, upload.source, upload.target)
    backward = _files_between(files, upload.target, upload.source) - forward
    if files and not forward and not backward:
        raise other_languages(upload, _mismatch(files[0], upload))
    for file in files:
        for segment in segments_of(file):
            if not segment.source_text.strip():
                continue
            is_wanted = file in forward or file in backward
            reason = segment.why_unfinished() if is_wanted else OTHER_LANGUAGES
            if reason or segment.target is None:
                left_out[reason] += 1
                continue
            source, target = segment.source, segment.target
            if file in backward:
                source, target = target, source
            yield Pair(
                segment.unit.sourceline or 0,
                segment_text(source),
                segment_text(target),
                segment.context,
                segment.changed,
                html_pair(source, target, keeps_lines=segment.keeps_lines),
            )


def open_xliff(upload: Upload) -> Document:
    root = _parse(upload)
    files = _files(root)
    wanted = _files_between(files, upload.source, upload.target)
    if files and not wanted:
        raise upload.error(_mismatch(files[0], upload))
    document = Document(partial(write_xml, root), FORMAT_HTML, is_bilingual=True)
    for file in files:
        if file in wanted and not _languages(file)[1]:
            holder, name = (file, "target-language") if _is_old(root) else (root, "trgLang")
            holder.set(name, upload.target)
        for segment in segments_of(file):
            if not segment.source_text.strip():
                continue
            if file not in wanted:
                document.skipped_texts[OTHER_LANGUAGES] += 1
            elif reason := _why_kept(segment):
                document.kept_texts[reason] += 1
            elif has_control(segment.source_text):
                document.skipped_texts[CONTROL_REASON] += 1
            else:
                _add(document, segment)
    return document


def _parse(upload: Upload) -> Element:
    root = parse_xml(upload)
    if local_name(root) != "xliff":
        raise upload.error("this is not XLIFF")
    return root


def _is_old(root: Element) -> bool:
    return not root.get("version", "1").startswith("2")


def _files(root: Element) -> list[Element]:
    return root.findall("{*}file") or [root]


def _languages(file: Element) -> tuple[str, str]:
    root = file.getroottree().getroot()
    return (
        file.get("source-language") or root.get("srcLang", ""),
        file.get("target-language") or root.get("trgLang", ""),
    )


def _files_between(files: list[Element], source: str, target: str) -> set[Element]:
    """A language that is not declared, or not yet detected, fits any."""
    for side, wanted in enumerate((source, target)):
        if wanted:
            tags = tags_for(wanted, (_languages(file)[side] for file in files)) | {""}
            files = [file for file in files if _languages(file)[side] in tags]
    return set(files)


def _mismatch(file: Element, upload: Upload) -> str:
    source, target = map(language_of, _languages(file))
    if source and upload.source and source != language_of(upload.source):
        return f"its source language is {source[:20]}, not {upload.source}"
    return f"its target language is {target[:20]}, not {upload.target}"


def _why_kept(segment: Segment) -> str:
    if reason := segment.why_locked():
        return reason
    if segment.is_copy or not segment.target_text.strip():
        return ""
    return "already translated, as a draft" if segment.why_unfinished() else "already translated"


def _add(document: Document, segment: Segment) -> None:
    if has_subflow(segment.source):
        document.skipped_texts["inside an inline code"] += 1
    text = CodedText(segment.source, keeps_lines=segment.keeps_lines)
    document.add(text.html, partial(_fill, segment, text), context=segment.context)


def _fill(segment: Segment, text: CodedText, translation: Translation) -> None:
    unit = segment.unit
    target, place = _target(segment)
    text.write(translation.text, place)
    if local_name(unit) == "segment":
        unit.set("state", "translated")
        unit.attrib.pop("subState", "")
        if not translation.approved:
            unit.set("subState", "tilmach:needs-review")
    elif not translation.approved:
        target.set("state", "needs-review-translation")
        target.set("state-qualifier", "mt-suggestion")
    elif not segment.is_part or target.get("state-qualifier") != "mt-suggestion":
        target.set("state", "translated")
        target.set("state-qualifier", "leveraged-tm")
    if segment.trados is not None:
        segment.trados.set("conf", "Translated" if translation.approved else "Draft")
        segment.trados.set("origin", "tm" if translation.approved else "mt")
        segment.trados.set("origin-system", ORIGIN)
    if not translation.approved:
        _annotate(unit, place, translation, review_notes(text.html, translation, is_html=True))


def _target(segment: Segment) -> tuple[Element, Element]:
    """The unit's target, and the segment's place in it. They are made if they are missing."""
    target = segment.unit.find("{*}target")
    if target is not None and segment.target is not None:
        return target, segment.target
    if target is None or not segment.is_part or target.find(SEGMENT_MARKS) is None:
        target = _new_target(segment, target)
    if not segment.is_part:
        return target, target
    number = segment.source.get("mid")
    place = next((m for m in target.iterfind(SEGMENT_MARKS) if m.get("mid") == number), None)
    if place is None:
        place = etree.SubElement(target, segment.source.tag, dict(segment.source.items()))
    return target, place


def _new_target(segment: Segment, old: Element | None) -> Element:
    """An empty one, with the source's segments if it has any."""
    *_, last = segment.unit.iterchildren("{*}source", "{*}seg-source")
    source = last if segment.is_part else segment.source
    target = copy.deepcopy(source)
    target.tag = str(source.tag).removesuffix(local_name(source)) + "target"
    target.attrib.pop(XML_LANG, "")
    for holder in target.findall(SEGMENT_MARKS) if segment.is_part else [target]:
        holder.text = None
        del holder[:]
    if old is not None:
        target.attrib.update(dict(old.items()))
        target.tail = old.tail
        segment.unit.replace(old, target)
    else:
        last.addnext(target)
    return target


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
            etree.SubElement(holder, f"{namespace}note", category=ORIGIN).text = xml_text(text)
        return
    added = [etree.Element(f"{namespace}note", {"from": ORIGIN}) for _ in notes]
    for note, text in zip(added, notes, strict=True):
        note.text = xml_text(text)
    if quality is not None and local_name(place) == "target":
        suggestion = etree.Element(f"{namespace}alt-trans", {"match-quality": f"{quality:.0f}%"})
        suggestion.set("origin", ORIGIN)
        suggestion.append(etree.Element(place.tag))
        suggestion[0].text = segment_text(place)
        added.append(suggestion)
    # Elements of other namespaces must stay last.
    *_, last = (child for child in unit if str(child.tag).startswith(namespace))
    for element in reversed(added):
        last.addnext(element)
