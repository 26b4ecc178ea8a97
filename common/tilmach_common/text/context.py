"""What tells apart two texts that are written alike."""

from typing import NamedTuple


class Context(NamedTuple):
    """Where a text is used. A memory chooses by it among the translations of one source."""

    name: str = ""  # of the meaning, such as a PO file's msgctxt: another name, another meaning
    key: str = ""  # such as an XLIFF unit's id: an equal key breaks a tie, and another says nothing


NO_CONTEXT = Context()
