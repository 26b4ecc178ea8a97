"""A document and its rows, as they are stored and as the page gets them."""

from enum import StrEnum

import msgspec

from tilmach_common.model.memory import Entry
from tilmach_gateway.memory.new_correction import Scope


class Origin(StrEnum):
    """Where a row's translation comes from."""

    NONE = "none"  # it is still to be translated
    MACHINE = "machine"
    MEMORY = "memory"
    CORRECTION = "correction"
    DRAFT = "draft"  # the file had it, marked as needing work
    FILE = "file"  # the file had it, finished
    EDITED = "edited"
    CONFIRMED = "confirmed"


# The machine may replace these, and no others.
UNTOUCHED = (Origin.NONE, Origin.MACHINE, Origin.MEMORY, Origin.CORRECTION)
FINISHED = (Origin.FILE, Origin.CONFIRMED)
BY_HAND = (Origin.EDITED, Origin.CONFIRMED)


class Record(msgspec.Struct, omit_defaults=True, rename="camel"):
    """The base of what is written as JSON."""


class TagLabel(Record):
    """How the editor writes a tag."""

    tokens: tuple[str, ...]  # two for a pair
    kind: str  # such as "a" or "br"


class Region(Record):
    """A rectangle of a page's picture, in shares of its width and height."""

    page: int
    left: float
    top: float
    right: float
    bottom: float


class Original(Record):
    """Where the recognizer found a source."""

    regions: tuple[Region, ...] = ()
    seconds: int | None = None  # into a recording
    doubtful: bool = False


class Source(Record):
    """A sentence of one of the file's segments, or all of that segment."""

    segment: int
    raw: str  # in the document's format
    text: str  # as the editor shows it
    before: str = ""  # what stays between the segment's previous row and this one
    after: str = ""  # what follows the segment's last row
    context: str = ""
    context_key: str = ""
    tags: tuple[TagLabel, ...] = ()
    placeholders: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()  # what the file tells its translator about it
    original: Original | None = None


class Warning(Record):
    """The machine's doubt about some words of the source."""

    kind: str
    message: str
    start: int  # in its `text`, in code points
    end: int
    raw_span: tuple[int, int]
    doubt: str = ""  # why a memory match is not approved, such as "context"


class Problem(Record):
    """Something that is wrong with a translation as it stands, whoever wrote it."""

    kind: str
    parts: tuple[str, ...] = ()  # the tags or placeholders that it is about


class Lesson(Record):
    """A correction that confirming a row stored, with what is needed to take it back."""

    id: str
    target: str
    replaced: Entry | None  # from before this row or any of its repeats was confirmed


class Target(Record):
    """A row's translation."""

    text: str  # as the editor shows it
    origin: Origin
    quality: float | None = None
    warnings: tuple[Warning, ...] = ()
    problems: tuple[Problem, ...] = ()
    missing_services: tuple[str, ...] = ()
    edit: str = ""  # the id of the last edit that a person made
    lessons: tuple[Lesson, ...] = ()


class Row(Record):
    """A source with its translation."""

    number: int  # from 1
    first_repeat: int  # shared by the rows with the same source and context
    revision: int  # the document's, when the row last changed
    source: Source
    target: Target


class Header(Record):
    """What is known of a document without reading its rows."""

    id: str
    memory: str
    source: str
    target: str  # perhaps with a region, as zh-TW
    script_target: str  # the target under which corrections are kept, as zh-Hant
    name: str
    encoding: str
    is_html: bool
    is_bilingual: bool
    kept: dict[str, int]  # texts that are no rows, by reason
    skipped: dict[str, int]
    rows: int
    finished: int
    revision: int  # counts its changes
    changed: str
    is_recognized: bool = False  # whether its stored file is a `Recognized`

    @property
    def scope(self) -> Scope:
        return Scope(self.memory, self.source, self.script_target)
