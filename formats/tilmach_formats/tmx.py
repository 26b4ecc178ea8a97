"""TMX, the exchange format of translation memories."""

import html
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from importlib.metadata import version
from typing import NamedTuple

from lxml import etree

from tilmach_common.text.context import Context
from tilmach_formats.bilingual.codes import append, html_pair, segment_text
from tilmach_formats.bilingual.dates import utc_date
from tilmach_formats.bilingual.locales import no_unit_error, tags_for
from tilmach_formats.document import Upload
from tilmach_formats.markup.inline import BETWEEN_WORDS, BREAK, SPAN
from tilmach_formats.pairs import Pair
from tilmach_formats.xml_files import (
    CONTROL_REASON,
    XML_LANG,
    XML_SPACE,
    Element,
    declared_language,
    has_control,
    inherited,
    local_name,
    parse_xml,
    xml_text,
)

_TOOL = "Tilmach"
_HEADER = {
    "creationtool": _TOOL,
    "segtype": "sentence",
    "o-tmf": _TOOL,
    "adminlang": "en",
    "srclang": "*all*",
    "datatype": "plaintext",
}
_OLD_EXPORT = "SQLite"  # the o-tmf of 0.3.0, which wrote only corrections, and did not mark them
_CONTEXT, _KEY, _ORIGIN = "x-context", "x-key", "x-tilmach-origin"  # types of a unit's properties
_UNCONFIRMED = {  # properties that Okapi and Trados write
    ("approved", "no"),
    *(
        ("x-ConfirmationLevel", level)
        for level in ("Draft", "RejectedTranslation", "RejectedSignOff")
    ),
}
_CORRECTION = "correction"
_MACHINE, _ALIGNER = "MT!", "ALIGN!"  # the usual authors of a unit, until a person changes it
_HTML_PART = re.compile(r"<(\w+) id=(\d+)>|(</\w+>)|[^<]+|<")


class Unit(NamedTuple):
    """A pair to write, with its languages."""

    source_tag: str
    target_tag: str
    pair: Pair


def tmx_pairs(upload: Upload, left_out: Counter[str]) -> Iterator[Pair]:
    """A pair for each unit that has both languages."""
    root = parse_xml(upload)
    if local_name(root) != "tmx":
        raise upload.error("this is not TMX")
    declared = set(map(declared_language, root.iter("{*}tuv")))
    sides = tags_for(upload.source, declared), tags_for(upload.target, declared)
    header = root.find("{*}header")
    tool = None if header is None else (header.get("creationtool"), header.get("o-tmf"))
    is_old_export = tool in ((_TOOL, _OLD_EXPORT), (_TOOL, None))
    has_both = False
    for unit in root.iter("{*}tu"):
        source, target = (_segment(unit, tags) for tags in sides)
        if source is None or target is None:
            left_out["not in both languages"] += 1
            continue
        has_both = True
        pair = _pair(unit, source, target, is_old_export=is_old_export)
        if not pair.source.strip() or not pair.target.strip():
            left_out["not translated"] += 1
        elif has_control(pair.source + pair.target):
            left_out[CONTROL_REASON] += 1
        elif pair.source == pair.target and not pair.is_correction:
            left_out["a copy of the source"] += 1
        elif _is_unconfirmed(unit, target):
            left_out["not confirmed"] += 1
        else:
            yield pair
    if declared and not has_both:
        raise no_unit_error(upload, declared)


def _segment(unit: Element, tags: set[str]) -> Element | None:
    for variant in unit.iterchildren("{*}tuv"):
        if declared_language(variant) in tags:
            return next(variant.iterchildren("{*}seg"), None)
    return None


def _pair(unit: Element, source: Element, target: Element, *, is_old_export: bool) -> Pair:
    properties = {each.get("type"): each.text or "" for each in unit.iterchildren("{*}prop")}
    name = properties.get(_CONTEXT, "")
    holders = next(target.iterancestors()), unit
    dates = (holder.get(name) for name in ("changedate", "creationdate") for holder in holders)
    keeps_lines = inherited(source, XML_SPACE) == "preserve"
    return Pair(
        unit.sourceline or 0,
        segment_text(source),
        segment_text(target),
        Context(name, properties.get(_KEY) or properties.get("id") or unit.get("tuid", "")),
        utc_date(next(filter(None, dates), "")),
        html_pair(source, target, keeps_lines=keeps_lines) if len(source) or len(target) else None,
        is_old_export or properties.get(_ORIGIN) == _CORRECTION,
        is_aligned=_author(unit, target) == _ALIGNER,
    )


def _is_unconfirmed(unit: Element, target: Element) -> bool:
    properties = ((each.get("type"), each.text) for each in unit.iter("{*}prop"))
    return any(each in _UNCONFIRMED for each in properties) or _author(unit, target) == _MACHINE


def _author(unit: Element, target: Element) -> str:
    """Whoever last changed it."""
    holders = next(target.iterancestors()), unit
    authors = (holder.get(name) for name in ("changeid", "creationid") for holder in holders)
    return next(filter(None, authors), "")


def write_tmx(units: Iterable[Unit]) -> bytes:
    """Only a pair whose `is_correction` is set is read back as a correction."""
    root = etree.Element("tmx", version="1.4")
    etree.SubElement(root, "header", _HEADER, creationtoolversion=version("tilmach"))
    body = etree.SubElement(root, "body")
    for source_tag, target_tag, pair in units:
        unit = etree.SubElement(body, "tu", srclang=source_tag)
        if changed := utc_date(pair.changed):
            unit.set("changedate", re.sub("[-:]", "", changed))
        if pair.is_aligned:
            unit.set("creationid", _ALIGNER)
        origin = _CORRECTION if pair.is_correction else ""
        for kind, value in zip((_CONTEXT, _KEY, _ORIGIN), (*pair.context, origin), strict=True):
            if value:
                etree.SubElement(unit, "prop", type=kind).text = xml_text(value)
        for tag, segment in zip((source_tag, target_tag), _segments(pair), strict=True):
            etree.SubElement(unit, "tuv", {XML_LANG: tag}).append(segment)
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)


def _segments(pair: Pair) -> list[Element]:
    if pair.html:
        return list(map(_coded_segment, pair.html))
    source, target = etree.Element("seg"), etree.Element("seg")
    source.text, target.text = xml_text(pair.source), xml_text(pair.target)
    return [source, target]


def _coded_segment(text: str) -> Element:
    segment = etree.Element("seg")
    segment.text = ""  # so that its codes are not indented
    opened: list[str] = []
    for part in _HTML_PART.finditer(text):
        tag, number, closing = part.groups()
        if tag == SPAN:
            opened.append(number)
            etree.SubElement(segment, "bpt", i=number, x=number)
        elif tag == BETWEEN_WORDS:
            etree.SubElement(segment, "ph", x=number)
        elif tag == BREAK:
            etree.SubElement(segment, "ph", x=number, type="lb")
        elif tag:
            etree.SubElement(segment, "it", pos="begin", x=number)
        elif closing and opened:
            etree.SubElement(segment, "ept", i=opened.pop())
        else:
            append(segment, xml_text(html.unescape(part[0])))
    return segment
