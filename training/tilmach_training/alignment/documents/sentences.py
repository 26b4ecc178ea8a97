"""Reads a document as a list of sentences."""

import html
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

import numpy as np
import regex

from tilmach_common import limits
from tilmach_common.errors import InvalidInputError
from tilmach_common.text.inline_tags import strip_tags
from tilmach_common.text.language import Language
from tilmach_common.text.sentences import sentence_ends
from tilmach_common.v1.translator_pb2 import FORMAT_HTML
from tilmach_formats.bilingual.readers import PAIR_READERS
from tilmach_formats.document import Upload
from tilmach_formats.registry import FORMATS, open_document

_PLAIN_TEXT, _SUBTITLES = ".txt", (".srt", ".vtt")
_CATALOGUES = (".po", ".pot")
_STOP = r"[\p{Sentence_Terminal}…]"
_INNER_STOP = regex.compile(rf"{_STOP}[^\w\p{{Sentence_Terminal}}…]*+\w")
_FINAL_STOP = regex.compile(rf"{_STOP}\W{{0,4}}$")
# In the HTML of a segment, "<" always opens a tag.
_SPACING_TAG = regex.compile(r"<(?:br|img)\b[^<>]*+>", regex.IGNORECASE)
_TAG = regex.compile(r"<[^<>]*+>")
_FULL_LINE = 0.8  # of the width at which a text was wrapped
_WIDTHS = range(25, 133)  # at which texts are wrapped, in characters
_FEWEST_WRAPPED_LINES = 5


@dataclass
class SplitDocument:
    """A document's sentences, in order."""

    language: Language
    sentences: list[str] = field(default_factory=list)
    ends_paragraph: list[bool] = field(default_factory=list)  # of each sentence
    skipped_texts: Counter[str] = field(default_factory=Counter)  # that its reader cannot reach

    @classmethod
    def of(cls, paragraphs: Iterable[str], language: Language) -> "SplitDocument":
        document = cls(language)
        for paragraph in filter(None, (" ".join(text.split()) for text in paragraphs)):
            sentences = _split(paragraph, language)
            document.sentences += sentences
            document.ends_paragraph += [False] * (len(sentences) - 1) + [True]
        return document

    def text(self, indexes: range) -> str:
        """Those sentences as one text. A heading has no stop, so a space follows it."""
        parts = [self.sentences[index] for index in indexes]
        if any(part[-1].isalnum() for part in parts[:-1]):
            return " ".join(parts)
        return _join(parts, self.language)


def read_document(path: Path, language: Language, encoding: str = "") -> SplitDocument:
    """A file whose suffix names no format, such as book.ug, is read as plain text."""
    with path.open("rb") as file:
        data = file.read(limits.MAX_FILE_BYTES + 1)
    suffix = path.suffix.lower() if path.suffix.lower() in FORMATS else _PLAIN_TEXT
    upload = Upload(str(path), data, language.tag, "", encoding)
    if path.suffix.lower() in (*PAIR_READERS, *_CATALOGUES):
        raise upload.error("it holds both languages, so `tilmach train` can read it as it is")
    opened = open_document(upload, suffix)
    paragraphs: Iterable[str] = opened.segments
    if opened.format == FORMAT_HTML:
        paragraphs = map(_without_markup, paragraphs)
    elif suffix == _PLAIN_TEXT:
        paragraphs = _unwrap(opened.segments, language)
    elif suffix in _SUBTITLES:
        paragraphs = map(strip_tags, paragraphs)
    document = SplitDocument.of(paragraphs, language)
    if not document.sentences:
        raise InvalidInputError(f"{path} has no text")
    document.skipped_texts = opened.skipped_texts
    return document


def _without_markup(segment: str) -> str:
    return html.unescape(_TAG.sub("", _SPACING_TAG.sub(" ", segment)))


def _unwrap(lines: Sequence[str], language: Language) -> Iterator[str]:
    """Joins lines into paragraphs again, if most of them stop mid-sentence at one width."""
    width = int(np.percentile([len(line) for line in lines] or [0], 95))
    is_full = [_FULL_LINE * width <= len(line) for line in lines]
    broken = sum(
        full and not _FINAL_STOP.search(line[-8:])
        for line, full in zip(lines, is_full, strict=True)
    )
    is_wrapped = width in _WIDTHS and broken >= max(_FEWEST_WRAPPED_LINES, 0.4 * len(lines))
    start = 0
    for end, full in enumerate(is_full, 1):
        if not (is_wrapped and full) or end == len(lines):
            yield _join(lines[start:end], language)
            start = end


def _join(parts: Sequence[str], language: Language) -> str:
    text = list(parts[:1])
    for before, after in pairwise(parts):
        needs_space = language.spaced or (before[-1].isascii() and after[0].isascii())
        text.append(f" {after}" if needs_space else after)
    return "".join(text)


def _split(paragraph: str, language: Language) -> list[str]:
    if not _INNER_STOP.search(paragraph):  # which saves finding its words
        return [paragraph]
    words = language.words(paragraph)
    starts = [0]
    for end in sentence_ends(words):
        start = words[end + 1].start
        # "3." before a sentence numbers it.
        if any(map(str.isalpha, paragraph[starts[-1] : start])):
            starts.append(start)
    return [paragraph[start:end].strip() for start, end in pairwise([*starts, len(paragraph)])]
