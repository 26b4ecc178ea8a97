"""Stands in for the translator, so that a test chooses what a format has to write."""

from tilmach_common.v1.translator_pb2 import Translation
from tilmach_formats.document import Upload
from tilmach_formats.registry import open_document


def opened(name, data, *, source="en", target="zh", encoding=""):
    data = data.encode() if isinstance(data, str) else data
    return open_document(Upload(name, data, source, target, encoding))


def rewritten(name, data, translations, **settings):
    """`translations` is a function of the segment, or a dict of the segments that change."""
    document = opened(name, data, **settings)
    translate = translations if callable(translations) else lambda s: translations.get(s, s)
    return document.write([Translation(text=translate(s)) for s in document.segments])


def by_key(name, data, **settings):
    document = opened(name, data, **settings)
    return {c.key: s for c, s in zip(document.contexts, document.segments, strict=True)}
