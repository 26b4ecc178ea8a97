"""TMX, the exchange format of translation memories."""

from collections.abc import Iterable, Iterator
from importlib.metadata import version
from typing import NamedTuple

from lxml import etree

from tilmach_common.text.tags import canonical_tag
from tilmach_formats.document import Upload
from tilmach_formats.xliff import segment_text
from tilmach_formats.xml_files import XML_LANG, local_name, parse_xml, xml_text

_HEADER = {
    "creationtool": "Tilmach",
    "segtype": "sentence",
    "o-tmf": "SQLite",
    "adminlang": "en",
    "srclang": "*all*",
    "datatype": "plaintext",
}


class Unit(NamedTuple):
    """A translation unit to write."""

    source_tag: str
    source: str
    target_tag: str
    target: str
    changed: str  # as 20270102T093000Z


def tmx_pairs(upload: Upload) -> Iterator[tuple[int, str, str]]:
    root = parse_xml(upload)
    if local_name(root) != "tmx":
        raise upload.error("this is not TMX")
    languages: set[str] = set()
    found = False
    for unit in root.iter("{*}tu"):
        texts = {
            canonical_tag(variant.get(XML_LANG) or variant.get("lang") or ""): segment_text(segment)
            for variant in unit.iterfind("{*}tuv")
            for segment in variant.iterfind("{*}seg")
        }
        languages |= texts.keys()
        if upload.source in texts and upload.target in texts:
            found = True
            yield unit.sourceline or 0, texts[upload.source], texts[upload.target]
    if languages and not found:
        held = ", ".join(sorted(languages))[:200]
        raise upload.error(f"no unit has both {upload.source} and {upload.target}; it has {held}")


def write_tmx(units: Iterable[Unit]) -> bytes:
    root = etree.Element("tmx", version="1.4")
    etree.SubElement(root, "header", _HEADER, creationtoolversion=version("tilmach"))
    body = etree.SubElement(root, "body")
    for unit in units:
        element = etree.SubElement(body, "tu", srclang=unit.source_tag, changedate=unit.changed)
        for tag, text in ((unit.source_tag, unit.source), (unit.target_tag, unit.target)):
            variant = etree.SubElement(element, "tuv", {XML_LANG: tag})
            etree.SubElement(variant, "seg").text = xml_text(text)
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)
