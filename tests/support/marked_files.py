"""Translates files with a stand-in, so that tests see exactly which texts were reached."""

import io
import re
import zipfile

from lxml import etree

from tilmach_common.v1.translator_pb2 import Translation
from tilmach_formats.document import Upload
from tilmach_formats.registry import open_document

WORDS = {
    "picture": "سۈرەت",
    "page": "بەت",
    "file": "ھۆججەت",
    "سۈرەت": "图片",
    "بەت": "页面",
    "ھۆججەت": "文件",
}


def translate_file(name, data, source="ug", target="zh", words=WORDS):
    """Replaces the words that it knows. Returns the document and the translated file."""
    data = data.encode() if isinstance(data, str) else data
    document = open_document(Upload(name, data, source, target))
    texts = (
        re.sub(r"<[^>]*>|&\w+;|\w+", lambda word: words.get(word[0], word[0]), segment)
        for segment in document.segments
    )
    return document, document.write([Translation(text=text) for text in texts])


def part_of(data, name):
    return etree.fromstring(zipfile.ZipFile(io.BytesIO(data)).read(name))


def saved(document):
    document.save(stream := io.BytesIO())
    return stream.getvalue()


def with_part(data, name, content):
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(new := io.BytesIO(), "w") as out:
        for member in old.namelist():
            out.writestr(member, content if member == name else old.read(member), 8)
    return new.getvalue()
