"""Opens XML files from users, without fetching or expanding anything."""

import contextlib
import re

from lxml import etree

from tilmach_formats.document import Upload

Element = etree._Element

XML_LANG, XML_SPACE = (f"{{http://www.w3.org/XML/1998/namespace}}{n}" for n in ("lang", "space"))

CONTROL_REASON = "with a control character that XML forbids"  # for a summary

_CONTROL_MARK = "\ufdd0"  # a noncharacter, which XML allows and no text needs
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_CONTROL_REFERENCE = re.compile(
    r"&#(?:x0*(?:[0-8bcef]|1[0-9a-f]|fff[ef])|0*(?:[0-8]|1[124-9]|2\d|3[01]|6553[45]));", re.I
)
_CDATA = re.compile(r"(<!\[CDATA\[.*?(?:]]>|\Z))", re.DOTALL)
_DECLARED = re.compile(rb"""\s*<\?xml[^<>]*?encoding\s*=\s*["']([\w.:-]+)""")
_DECLARATION = re.compile(r"(\s*)(?:<\?xml\s[^<>]*>)?")
_UNMARKED_UTF_16 = {b"<\0": "utf-16-le", b"\0<": "utf-16-be"}  # as XML itself tells them
_DEEPEST = 200  # elements inside one another


def parse_xml(upload: Upload) -> Element:
    """Control characters, which translators' tools do write, are left for `has_control`."""
    declared = _DECLARED.match(upload.data)
    encoding = upload.encoding or _UNMARKED_UTF_16.get(upload.data[:2], "")
    text = upload._replace(encoding=encoding).text(declared[1].decode() if declared else "")
    text = _DECLARATION.sub(r"\1", _mark_controls(text), count=1)
    # Trados embeds the whole original as one text, which only `huge_tree` admits.
    parser = etree.XMLParser(
        resolve_entities=False,
        no_network=True,
        load_dtd=False,
        huge_tree="<!ENTITY" not in text,
        collect_ids=False,
        recover=True,
    )
    root = None
    with contextlib.suppress(etree.XMLSyntaxError):
        root = etree.fromstring(text.encode(), parser)
    # The only faults that are let pass lose nothing, as when a tool does not declare its prefix.
    faults = parser.error_log.filter_from_fatals()
    if root is None or len(faults):
        raise upload.error("this is not well-formed XML", next((f.line for f in faults), 1))
    for entity in root.iter(etree.Entity):
        raise upload.error("it uses an entity of its own, which is not expanded", entity.sourceline)
    if root.xpath(f"boolean({'/*' * (_DEEPEST + 1)})"):
        raise upload.error(f"it has more than {_DEEPEST} elements inside one another")
    return root


def write_xml(root: Element) -> bytes:
    """In UTF-8, with a space for each control character that the file had."""
    data = etree.tostring(root.getroottree(), encoding="UTF-8", xml_declaration=True)
    return data.replace(_CONTROL_MARK.encode(), b" ")


def has_control(text: str) -> bool:
    """Whether a text from `parse_xml` had a character that XML forbids."""
    return _CONTROL_MARK in text


def local_name(element: Element) -> str:
    """Empty for a comment or an instruction."""
    tag = element.tag
    return tag.rpartition("}")[2] if isinstance(tag, str) else ""


def xml_text(text: str) -> str:
    return _NOT_IN_XML.sub(" ", text)


def inherited(element: Element, name: str) -> str:
    """An attribute of the element, or of the nearest ancestor that has it."""
    holder: Element | None = element
    while holder is not None:
        if value := holder.get(name):
            return value
        holder = holder.getparent()
    return ""


def declared_language(element: Element) -> str:
    return element.get(XML_LANG) or element.get("lang") or ""


def _mark_controls(text: str) -> str:
    if _CONTROL_REFERENCE.search(text):
        parts = _CDATA.split(text)
        parts[::2] = (_CONTROL_REFERENCE.sub(_CONTROL_MARK, part) for part in parts[::2])
        text = "".join(parts)
    return _NOT_IN_XML.sub(_CONTROL_MARK, text)
