"""Writes corrections as TMX, from which the next training learns them."""

from collections.abc import Iterable

from tilmach_common.text.context import Context
from tilmach_common.v1.translator_pb2 import Correction
from tilmach_formats.pairs import Pair
from tilmach_formats.tmx import Unit, write_tmx


def corrections_as_tmx(corrections: Iterable[Correction]) -> bytes:
    """The oldest first, since TMX has no fractions of a second to order them by."""
    units = []
    for each in sorted(corrections, key=lambda correction: correction.changed):
        pair = Pair(
            0, each.source, each.target, Context(each.context), each.changed, is_correction=True
        )
        units.append(Unit(each.source_language, each.target_language, pair))
    return write_tmx(units)
