"""A person's translation that is used for part of a text, with the checker's verdict on it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tilmach_common.v1 import translator_pb2 as api
from tilmach_formats.markup.layout import Mark
from tilmach_gateway.memory.matching import Match
from tilmach_gateway.translate.checker import Fault

_APPROVED_QUALITY = 100.0
_DOUBTED_QUALITY = 90.0  # a fixed penalty, as translators' tools give such matches


@dataclass(frozen=True, eq=False)
class Reuse:
    """A match that is used. Every segment that it covers shares it."""

    match: Match
    faults: Sequence[Fault] = ()
    marks: Sequence[Mark] = ()  # those of the line that its translation already holds

    @property
    def is_approved(self) -> bool:
        return not self.match.doubts and not self.faults

    @property
    def quality(self) -> float:
        return _APPROVED_QUALITY if self.is_approved else _DOUBTED_QUALITY

    def warnings(self, start: int, end: int) -> Iterator[api.Warning]:
        reasons = [(api.WARNING_KIND_MEMORY_MATCH, doubt.value) for doubt in self.match.doubts]
        for fault in self.faults:
            is_number = fault == Fault.LOST_NUMBER
            kind = api.WARNING_KIND_NUMBER if is_number else api.WARNING_KIND_STRUCTURE
            reasons.append((kind, fault.value))
        for kind, message in reasons:
            yield api.Warning(kind=kind, message=message, start=start, end=end)
