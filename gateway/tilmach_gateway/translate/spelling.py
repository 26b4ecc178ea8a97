"""Writes target text in the kind of Chinese that the caller asked for."""

from collections.abc import Iterable

from tilmach_common.model.memory import Entry
from tilmach_common.text.chinese import may_be_traditional, to_traditional
from tilmach_common.text.tags import TRADITIONAL, canonical_tag


class Speller:
    """Converts nothing unless the model learnt simplified Chinese, and `tag` is traditional."""

    def __init__(self, learnt_tag: str, tag: str) -> None:
        self.tag = tag
        self._converts = canonical_tag(tag) != learnt_tag

    def machine_text(self, text: str, typed: Iterable[str] = ()) -> str:
        """What the user `typed`, such as a term, stays as it is unless it is plainly simplified."""
        if not self._converts:
            return text
        return to_traditional(text, self.tag, keep=filter(may_be_traditional, typed))

    def entry_text(self, text: str, entry: Entry) -> str:
        """`text` is the entry's translation, or part of it."""
        return text if entry.target_language == TRADITIONAL else self.machine_text(text)

    def changes(self, entry: Entry) -> bool:
        return self.entry_text(entry.target, entry) != entry.target
