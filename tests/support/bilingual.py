"""Reads and fills bilingual files with no model."""

from tilmach_common.v1.translator_pb2 import Translation
from tilmach_formats.corpus import read_corpus
from tilmach_formats.document import Upload
from tilmach_formats.registry import open_document


def opened(name, text, source="en", target="tr"):
    return open_document(
        Upload(name, text if isinstance(text, bytes) else text.encode(), source, target)
    )


def filled(document, texts, *, approved=False):
    translations = [Translation(text=text, approved=approved, quality=50) for text in texts]
    return document.write(translations).decode()


def saved(folder, files):
    """Writes the files, which are given by their paths below the folder."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def learnt(folder, name, text, source="en", target="tr"):
    return read_corpus(saved(folder, {name: text}) / name, source, target)


def sides(corpus):
    return [(pair.source, pair.target) for pair in corpus.pairs]
