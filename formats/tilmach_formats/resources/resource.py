"""What the resource formats share: a value becomes a segment that carries its key."""

from collections import Counter
from collections.abc import Callable

from tilmach_common.text.context import Context
from tilmach_common.v1.translator_pb2 import Translation
from tilmach_formats.document import Document, with_edges
from tilmach_formats.resources.messages import hide_syntax
from tilmach_formats.stand_ins import StandIns
from tilmach_formats.values import NOT_TEXT, is_text

_LONGEST_KEY = 500  # characters


class Resource:
    """Builds the document of a resource file."""

    def __init__(self, serialise: Callable[[], bytes]) -> None:
        self.document = Document(serialise)
        self._uses: Counter[str] = Counter()

    def add(self, key: str, value: str, write: Callable[[str], object]) -> None:
        """Unless the value is not text or stays the same, `write` gets its translation."""
        key = key[-_LONGEST_KEY:]
        self._uses[key] += 1
        if not is_text(value, key):
            self.document.kept_texts[NOT_TEXT] += bool(value.strip())
            return
        stand_ins = StandIns(value)
        segment = hide_syntax(value, stand_ins, self.document.skipped_texts).strip()

        def fill(translation: Translation) -> None:
            if translation.text != segment:
                write(with_edges(value, stand_ins.restore(translation.text)))

        unique = key if self._uses[key] == 1 else f"{key}#{self._uses[key]}"
        self.document.add(segment, fill, context=Context(key=unique))
