"""Opens XML and zip files from users, without fetching or expanding anything."""

import contextlib
import io
import re
import zipfile
import zlib
from collections.abc import Iterator

from lxml import etree

from tilmach_common import limits
from tilmach_formats.document import Upload

Element = etree._Element

XML_LANG, XML_SPACE = (f"{{http://www.w3.org/XML/1998/namespace}}{n}" for n in ("lang", "space"))

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_BLOCK = 1 << 20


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


@contextlib.contextmanager
def office_file(upload: Upload, kind: str) -> Iterator[io.BytesIO]:
    """Refuses an archive that unpacks past the limit, and names the file if it cannot be read."""
    try:
        with zipfile.ZipFile(io.BytesIO(upload.data)) as archive:
            if sum(each.file_size for each in archive.infolist()) > limits.MAX_UNPACKED_BYTES:
                limit = limits.MAX_UNPACKED_BYTES >> 20
                raise upload.error(f"it unpacks to more than the limit of {limit} MiB")
            for member in archive.infolist():
                if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise zipfile.BadZipFile
                # Read in blocks, a member that understates its size fails its checksum in time.
                with archive.open(member) as stream:
                    while stream.read(_BLOCK):
                        pass
        yield io.BytesIO(upload.data)
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        LookupError,
        OSError,
        RuntimeError,
        SyntaxError,
        TypeError,
        ValueError,
        AttributeError,
    ):
        raise upload.error(f"this is not a {kind} file, or it is damaged or encrypted") from None
