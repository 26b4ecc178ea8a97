"""Changes parts of a file's text and leaves the rest letter for letter."""

import re

from tilmach_common import limits
from tilmach_formats.document import check_count

LINE_END = re.compile(r"\r\n?|\n")


class Splice:
    """A text and the replacements of some of its spans, which must not overlap."""

    def __init__(self, source: str) -> None:
        self.source = source
        self._replacements: dict[tuple[int, int], str] = {}

    @property
    def line_end(self) -> str:
        first = LINE_END.search(self.source)
        return first[0] if first else "\n"

    def check_lines(self) -> None:
        """For readers that hold something for every line."""
        check_count("lines", max(map(self.source.count, "\r\n")), limits.MAX_FILE_ITEMS)

    def line_at(self, place: int) -> int:
        return self.source.count("\n", 0, place) + 1

    def replace(self, span: tuple[int, int], text: str) -> None:
        """A later call for the same span overrules an earlier one."""
        self._replacements[span] = text

    def text(self) -> str:
        parts: list[str] = []
        done = 0
        for (start, end), text in sorted(self._replacements.items()):
            parts += (self.source[done:start], text)
            done = end
        return "".join((*parts, self.source[done:]))

    def encode(self) -> bytes:
        return self.text().encode()
