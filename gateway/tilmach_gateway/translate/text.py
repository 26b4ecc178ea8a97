"""One text of a request, on its way through the pipeline."""

from dataclasses import dataclass, field

from tilmach_common.text.writing import Span
from tilmach_common.v1.common_pb2 import Notice, Status
from tilmach_formats.markup.layout import Layout
from tilmach_gateway.memory.matching import Match
from tilmach_gateway.translate.segment import Segment


@dataclass
class Text:
    """A text's markup and segments, with what the reply says of the text as a whole."""

    layout: Layout
    segments: list[Segment] = field(default_factory=list)
    matches: list[tuple[Span, Match]] = field(default_factory=list)  # used, or only offered
    notices: list[Notice] = field(default_factory=list)
    missing_services: list[str] = field(default_factory=list)
    failure: Status | None = None
