"""What every kind of file gives the translator."""

import codecs
import html
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from tilmach_common import limits
from tilmach_common.errors import InvalidInputError, check_status
from tilmach_common.rpc.warnings import kind_name, quality_of
from tilmach_common.text.context import NO_CONTEXT, Context
from tilmach_common.text.encodings import (
    DAMAGE,
    MARK_DAMAGE,
    choose_encoding,
    damage_in,
    encoding_named,
)
from tilmach_common.text.inline_tags import strip_tags
from tilmach_common.text.tags import canonical_tag
from tilmach_common.v1.translator_pb2 import FORMAT_HTML, FORMAT_UNSPECIFIED, Format, Translation

_LONGEST_QUOTED = 60  # characters


class UnknownFormatError(InvalidInputError):
    """A file is not of a kind that is translated."""


class TooLargeError(InvalidInputError):
    """A file is past a limit. `open_document` adds its name."""


class LostCodeError(Exception):
    """From a segment's writer: the translation lacks markup that the file needs."""


def check_count(what: str, count: int, limit: int) -> None:
    if count > limit:
        raise TooLargeError(f"it has too many {what}: the limit is {limit:,}")


class Upload(NamedTuple):
    """A user's file, with the languages that it is to be read in."""

    name: str  # for messages
    data: bytes
    source: str  # canonical tags; the source is empty if it is still to be detected
    target: str
    encoding: str = ""  # the user's choice, which overrules what the file says or looks like
    # Whether a person edits it. A bilingual file then also offers the translations that it has,
    # and a translation is `approved` if that person confirmed it.
    is_edited: bool = False

    def error(self, reason: str, line: int | None = None) -> InvalidInputError:
        return InvalidInputError(f"{self.name}{f', line {line}' if line else ''}: {reason}")

    def text(self, declared: str = "") -> str:
        """`declared` is the charset that the file itself names, if any."""
        encoding = encoding_named(self.encoding) or choose_encoding(self.data, declared)
        decoder = codecs.getincrementaldecoder(encoding)(MARK_DAMAGE)
        try:
            text = decoder.decode(self.data, final=True).removeprefix("\ufeff")
        except UnicodeError:  # utf-16 was named, and the file has no byte-order mark
            raise self.error(damage_in("\0", encoding), 1) from None
        if places := [place for mark in (DAMAGE, "\0") if (place := text.find(mark)) >= 0]:
            start = text.rfind("\n", 0, min(places)) + 1
            reason = damage_in(text[start : min(places) + 1], encoding)
            raise self.error(reason, text.count("\n", 0, start) + 1)
        return text

    def check_language(self, side: str, declared: str | None) -> None:
        wanted = self.source if side == "source" else self.target
        if declared and wanted and canonical_tag(declared) != wanted:
            raise self.error(f"its {side} language is {canonical_tag(declared)[:20]}, not {wanted}")


class Existing(NamedTuple):
    """The translation that a bilingual file already has of a segment, in the segment's format."""

    text: str
    is_finished: bool


@dataclass
class Document:
    """The texts of a file, each with a function that puts its translation into the file."""

    serialise: Callable[[], bytes]
    format: Format.ValueType = FORMAT_UNSPECIFIED
    is_bilingual: bool = False  # whether a text can be left with no translation beside it
    segments: list[str] = field(default_factory=list)
    contexts: list[Context] = field(default_factory=list)  # of each segment
    existing: dict[int, Existing] = field(default_factory=dict)  # by segment, if it `is_edited`
    notes: dict[int, tuple[str, ...]] = field(default_factory=dict)  # to translators, by segment
    # Segments whose translations a person wrote, approved or not. Add them before writing.
    by_hand: set[int] = field(default_factory=set)
    # Texts that are not among the segments, counted by the reason that the summary gives.
    kept_texts: Counter[str] = field(default_factory=Counter)  # rightly: "already translated"
    skipped_texts: Counter[str] = field(default_factory=Counter)  # not handled: "in a drawing"
    unwritten: set[int] = field(default_factory=set)  # segments whose writers refused them
    _writers: list[Callable[[Translation], object]] = field(default_factory=list)
    _groups: list[int] = field(default_factory=list)
    _characters: int = 0

    def add(
        self,
        segment: str,
        write: Callable[[Translation], object],
        *,
        context: Context = NO_CONTEXT,
        with_last: bool = False,
        existing: Existing | None = None,
        notes: Sequence[str] = (),
    ) -> None:
        """A segment that goes `with_last` is written only if that one is, as in a plural."""
        self._characters += len(segment)
        check_count("characters in one paragraph", len(segment), limits.MAX_TEXT_CHARACTERS)
        check_count("characters of text", self._characters, limits.MAX_FILE_CHARACTERS)
        check_count("segments", len(self.segments) + 1, limits.MAX_FILE_SEGMENTS)
        if existing:
            self.existing[len(self.segments)] = existing
        if notes:
            self.notes[len(self.segments)] = tuple(notes)
        self._groups.append(self._groups[-1] if with_last else len(self.segments))
        self.segments.append(segment)
        self.contexts.append(context)
        self._writers.append(write)

    def include(self, part: "Document") -> None:
        """Takes the segments of a document inside this one, which is in HTML."""
        for segment, write in zip(part.segments, part._writers, strict=True):
            if part.format == FORMAT_HTML:
                self.add(segment, write)
            else:
                self.add(html.escape(segment, quote=False), partial(_write_unescaped, write))
        self.kept_texts += part.kept_texts
        self.skipped_texts += part.skipped_texts

    def check_min_quality(self, min_quality: float) -> None:
        if min_quality and not self.is_bilingual:
            raise InvalidInputError(
                "only a PO or XLIFF file can leave its weaker segments untranslated"
            )

    def write(self, translations: Sequence[Translation], min_quality: float = 0) -> bytes:
        """Leaves out the translations whose quality is below `min_quality`."""
        for translation in translations:
            check_status(translation.status)
        kept = self.kept(translations, min_quality)
        return self.write_some({index: translations[index] for index in kept})

    def write_some(self, translations: Mapping[int, Translation]) -> bytes:
        """`translations` are by segment, in order. The other segments stay as they are."""
        for index, translation in translations.items():
            try:
                self._writers[index](translation)
            except LostCodeError:
                self.unwritten.add(index)
        return self.serialise()

    def kept(self, translations: Sequence[Translation], min_quality: float) -> list[int]:
        """The indexes of the translations that are good enough to be written."""
        pairs = zip(self._groups, translations, strict=True)
        weak = {group for group, translation in pairs if _is_too_weak(translation, min_quality)}
        return [index for index, group in enumerate(self._groups) if group not in weak]


def _write_unescaped(write: Callable[[Translation], object], translation: Translation) -> None:
    write(Translation(text=html.unescape(translation.text)))


def _is_too_weak(translation: Translation, min_quality: float) -> bool:
    if not min_quality or not translation.text.strip():
        return False
    if (quality := quality_of(translation)) is None:
        missing = ", ".join(translation.missing_services)
        cause = (
            f"the vote, which gives it, failed without {missing}. Try again when that answers."
            if any(
                name.startswith(("combiner", "decoder")) for name in translation.missing_services
            )
            else "this model predicts none. `tilmach train --from` adds that to an older model."
        )
        raise InvalidInputError(f"there is no quality score to compare with: {cause}")
    return quality < min_quality


def review_notes(source: str, translation: Translation, *, is_html: bool = False) -> list[str]:
    """A line for each warning, with the words that it is about, for a file's comments."""
    notes = []
    for warning in translation.warnings:
        words = source[warning.start : warning.end]
        words = " ".join((html.unescape(strip_tags(words)) if is_html else words).split())
        about = f" ({words})" if len(words) <= _LONGEST_QUOTED else ""
        notes.append(f"{kind_name(warning)}: {warning.message}{about}")
    return list(dict.fromkeys(notes))  # each branch of a plural may get the same one


def with_edges(source: str, translation: str) -> str:
    """The translation with the white space that is around its source."""
    if not source.strip():
        return source
    return source[: -len(source.lstrip())] + translation.strip() + source[len(source.rstrip()) :]
