"""A sentence with its translation, as any bilingual file gives it."""

from typing import NamedTuple

from tilmach_common.text.context import NO_CONTEXT, Context


class Pair(NamedTuple):
    """A sentence and its translation exactly as they are written, with their line in the file."""

    line: int
    source: str  # without the file format's inline codes
    target: str
    context: Context = NO_CONTEXT
    changed: str = ""  # when a person last decided on it, as 2027-01-02T09:30:00Z, if that is known
    # Both sides as `Inline` writes them, if either has codes. A code has the same id in both.
    html: tuple[str, str] | None = None
    is_correction: bool = False  # whether it was exported from Tilmach's corrections
    is_aligned: bool = False  # whether a program paired the two, and nobody has checked that
