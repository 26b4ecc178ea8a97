"""Opens XML files from users, without fetching or expanding anything."""

import re

from lxml import etree

from tilmach_formats.document import Upload

Element = etree._Element

XML_LANG, XML_SPACE = (f"{{http://www.w3.org/XML/1998/namespace}}{n}" for n in ("lang", "space"))

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def parse_xml(upload: Upload) -> Element:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, load_dtd=False)
    try:
        root = etree.fromstring(upload.data, parser)
    except etree.XMLSyntaxError as error:
        raise upload.error("this is not well-formed XML", error.lineno) from None
    for entity in root.iter(etree.Entity):
        raise upload.error("it uses an entity of its own, which is not expanded", entity.sourceline)
    return root


def local_name(element: Element) -> str:
    """Empty for a comment or an instruction."""
    return etree.QName(element).localname if isinstance(element.tag, str) else ""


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
