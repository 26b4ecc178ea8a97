"""Shows a format's own syntax to the translator as placeholders and tags, which it keeps."""

import re
from collections import Counter
from collections.abc import Callable
from functools import cached_property

from tilmach_formats.document import LostCodeError


class StandIns:
    """The stand-ins of one segment, each with what it stands for in the file."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._originals: dict[str, list[str]] = {}
        self._count = 0

    def add(self, stand_in: str, original: str) -> str:
        """For a stand-in that is already a placeholder or tag. Equal ones return in order."""
        self._originals.setdefault(stand_in, []).append(original)
        return stand_in

    def placeholder(self, original: str) -> str:
        """It moves in the sentence as a word does."""
        return self.add(f"{{{self._new_name()}}}", original)

    def empty_tag(self, original: str) -> str:
        return self.add(f"<{self._new_name()}/>", original)

    def pair(self, opening: str, closing: str) -> tuple[str, str]:
        name = self._new_name()
        return self.add(f"<{name}>", opening), self.add(f"</{name}>", closing)

    def restore(self, translation: str, escape: Callable[[str], str] = str) -> str:
        """Puts the originals back, and passes the text between them through `escape`."""
        self.check(translation)
        return self.restore_part(translation, escape)

    def check(self, translation: str) -> None:
        if not all(stand_in in translation for stand_in in self._originals):
            raise LostCodeError

    def restore_part(self, translation: str, escape: Callable[[str], str]) -> str:
        if not self._originals:
            return escape(translation)
        parts = self._pattern.split(translation)
        used: Counter[str] = Counter()
        for index in range(1, len(parts), 2):
            originals = self._originals[stand_in := parts[index]]
            # A plural may repeat a stand-in for each category of the target language.
            parts[index] = originals[min(used[stand_in], len(originals) - 1)]
            used[stand_in] += 1
        parts[::2] = map(escape, parts[::2])
        return "".join(parts)

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        longest_first = sorted(self._originals, key=len, reverse=True)
        return re.compile(f"({'|'.join(map(re.escape, longest_first))})")

    def _new_name(self) -> str:
        self._count += 1
        while f"c{self._count}" in self._source:
            self._count += 1
        return f"c{self._count}"
