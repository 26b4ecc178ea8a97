"""One text of a request, on its way through the pipeline."""

from dataclasses import dataclass, field
from typing import NamedTuple, Self

from tilmach_common.model.memory import Entry
from tilmach_common.text.context import NO_CONTEXT, Context
from tilmach_common.text.writing import Span
from tilmach_common.v1.common_pb2 import Notice, Status
from tilmach_formats.markup.layout import Layout
from tilmach_gateway.translate.reuse import Reuse
from tilmach_gateway.translate.segment import Segment


class Offer(NamedTuple):
    """An entry that the reply shows for part of the text."""

    span: Span
    entry: Entry
    percent: int  # 100 if it is used
    is_approved: bool = False

    @classmethod
    def of(cls, span: Span, reuse: Reuse) -> Self:
        return cls(span, reuse.match.entry, 100, reuse.is_approved)


@dataclass
class Text:
    """A text's markup and segments, with what the reply says of the text as a whole."""

    source: str
    layout: Layout
    context: Context = NO_CONTEXT
    segments: list[Segment] = field(default_factory=list)
    reuse: Reuse | None = None  # if one entry translates all of it, with its frame and tags
    is_repeat: bool = False  # whether that entry also has its very words, in their script
    whole_lines: set[str] = field(default_factory=set)  # those that an entry has with their frame
    edge_tags: tuple[str, ...] = ()  # lone ones at the ends of lines, which may join the frame
    offers: list[Offer] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    missing_services: list[str] = field(default_factory=list)
    failure: Status | None = None
