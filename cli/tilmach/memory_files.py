"""Reads the pairs of translators' own formats: TMX, XLIFF and PO."""

from collections.abc import Iterator
from pathlib import Path

from tilmach.tables import Pair
from tilmach_common.text.tags import canonical_tag
from tilmach_gateway.documents.document import Upload
from tilmach_gateway.documents.gettext import po_pairs
from tilmach_gateway.documents.xliff import XLIFF_SUFFIXES, segment_text, xliff_pairs
from tilmach_gateway.documents.xml_files import XML_LANG, local_name, parse_xml


def _tmx_pairs(upload: Upload) -> Iterator[tuple[int, str, str]]:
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


READERS = {".tmx": _tmx_pairs, ".po": po_pairs, **dict.fromkeys(XLIFF_SUFFIXES, xliff_pairs)}


def read_memory(path: Path, source: str, target: str) -> list[Pair]:
    rows = READERS[path.suffix.lower()](Upload(str(path), path.read_bytes(), source, target))
    return [Pair(line, *(" ".join(text.split()) for text in texts)) for line, *texts in rows]
