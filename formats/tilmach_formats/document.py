"""What every kind of file gives the translator."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tilmach_common.errors import InvalidInputError, check_status
from tilmach_common.text.tags import canonical_tag
from tilmach_common.v1.translator_pb2 import FORMAT_UNSPECIFIED, Format, Translation

RIGHT_TO_LEFT = frozenset(("ar", "fa", "he", "ps", "ug", "ur"))


class Upload(NamedTuple):
    """A user's file, with the languages that it is to be read in."""

    name: str  # for messages
    data: bytes
    source: str  # canonical tags; the source is empty if it is still to be detected
    target: str

    def error(self, reason: str, line: int | None = None) -> InvalidInputError:
        return InvalidInputError(f"{self.name}{f', line {line}' if line else ''}: {reason}")

    def text(self) -> str:
        try:
            return self.data.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            line = self.data.count(b"\n", 0, error.start) + 1
            raise self.error("this is not UTF-8. Save the file as UTF-8.", line) from None

    def check_language(self, side: str, declared: str | None) -> None:
        wanted = self.source if side == "source" else self.target
        if declared and wanted and canonical_tag(declared) != wanted:
            raise self.error(f"its {side} language is {canonical_tag(declared)[:20]}, not {wanted}")


@dataclass
class Document:
    """The texts of a file, each with a function that puts its translation into the file."""

    serialise: Callable[[], bytes]
    format: Format.ValueType = FORMAT_UNSPECIFIED
    segments: list[str] = field(default_factory=list)
    _writers: list[Callable[[Translation], object]] = field(default_factory=list)

    def add(self, segment: str, write: Callable[[Translation], object]) -> None:
        self.segments.append(segment)
        self._writers.append(write)

    def write(self, translations: Sequence[Translation]) -> bytes:
        for write, translation in zip(self._writers, translations, strict=True):
            check_status(translation.status)
            write(translation)
        return self.serialise()


def with_edges(source: str, translation: str) -> str:
    """The translation with the white space that is around its source."""
    if not source.strip():
        return source
    return source[: -len(source.lstrip())] + translation.strip() + source[len(source.rstrip()) :]
