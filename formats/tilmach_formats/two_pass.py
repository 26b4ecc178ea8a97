"""Translates a file by walking it twice: to gather its texts, and to write their translations.

Only the texts are held in between, so a large file costs little memory. Equal texts get one
translation, which keeps a table of contents, a chart or a list of choices true to its source.
"""

import re
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import TypeVar

from tilmach_common import limits
from tilmach_common.text.cldr import is_right_to_left
from tilmach_common.v1.translator_pb2 import FORMAT_HTML, Translation
from tilmach_formats.document import Document, Upload, check_count
from tilmach_formats.markup.inline import BREAK, Inline
from tilmach_formats.markup.layout import Kind
from tilmach_formats.scripts import is_mostly_right_to_left

T = TypeVar("T")

TOO_LONG = "too long for its place once translated"

_NEEDS_TRANSLATING = re.compile(r"[^\0-@\[-`{-\xbf\s]")  # not just numbers and Latin punctuation
_BREAKS = re.compile(r"([\t\r\n]+)")
_TAG = re.compile("<[^<>]*>")
_LONGEST_SAMPLE = 2_000  # texts


def has_words(text: str) -> bool:
    return _NEEDS_TRANSLATING.search(text) is not None


class Texts:
    """Gives a walk the translation of each text. On the first walk, that is the text itself."""

    def __init__(self, upload: Upload, walk: Callable[["Texts"], bytes]) -> None:
        self.upload = upload
        self.is_writing = False
        self.target_is_rtl = is_right_to_left(upload.target)
        self.document = Document(partial(self._write, walk), FORMAT_HTML)
        self._translations: dict[str, str] = {}
        self._characters = 0

    @cached_property
    def source_is_rtl(self) -> bool:
        """Known on the second walk. The text decides, as Uyghur is also written in Latin."""
        if self.upload.source and not is_right_to_left(self.upload.source):
            return False
        segments = self.document.segments
        sample = segments[:: len(segments) // _LONGEST_SAMPLE + 1]
        return is_mostly_right_to_left(_TAG.sub("", "".join(sample)))

    @property
    def turns(self) -> bool:
        """Whether this walk is to change the direction of writing."""
        return self.is_writing and self.source_is_rtl != self.target_is_rtl

    def translate_inline(self, inline: Inline[T]) -> Iterator[tuple[Kind, str, T | None]] | None:
        """The parts of the translation, or None if the text stays as it is."""
        source = inline.html
        if not self.is_writing and has_words(inline.plain):
            self._add(source)
        translation = self._translations.get(source, source)
        return None if translation == source else inline.read(translation)

    def translate(self, text: str, *, longest: int | None = None) -> str:
        """Translates plain text. `longest` is the most characters that its place can hold."""
        if not has_words(text):
            return text
        inline = Inline[str]()
        for part, is_break in split_at_breaks(text):
            if is_break:
                inline.empty(part, BREAK)
            else:
                inline.text(part)
        if (parts := self.translate_inline(inline)) is None:
            return text
        translation = "".join(item or words for _, words, item in parts)
        if longest and len(translation) > longest:
            self.document.skipped_texts[TOO_LONG] += 1
            return text
        return translation

    def keep(self, reason: str, text: str | None = None) -> None:
        """Counts what is rightly left as it is, unless its text is given and has no words."""
        if not self.is_writing and (text is None or has_words(text)):
            self.document.kept_texts[reason] += 1

    def skip(self, reason: str, text: str | None = None) -> None:
        """Counts what cannot be translated, in the same way."""
        if not self.is_writing and (text is None or has_words(text)):
            self.document.skipped_texts[reason] += 1

    def _add(self, source: str) -> None:
        self._characters += len(source)  # repeats too, since each takes time to write
        check_count("characters of text", self._characters, limits.MAX_FILE_CHARACTERS)
        if source not in self._translations:
            self._translations[source] = source
            self.document.add(source, partial(self._store, source))

    def _store(self, source: str, translation: Translation) -> None:
        self._translations[source] = translation.text

    def _write(self, walk: Callable[["Texts"], bytes]) -> bytes:
        self.is_writing = True
        return walk(self)


def two_pass_document(upload: Upload, walk: Callable[[Texts], bytes]) -> Document:
    """`walk` returns the translated file. What it returns the first time is not used."""
    texts = Texts(upload, walk)
    walk(texts)
    return texts.document


def split_at_breaks(text: str) -> Iterator[tuple[str, bool]]:
    """The parts of a text, each with whether it is tabs and line breaks, which HTML would lose."""
    for index, part in enumerate(_BREAKS.split(text)):
        if part:
            yield part, index % 2 == 1
