"""Writes corrections as TMX, from which the next training learns them."""

from collections.abc import Iterable

from tilmach_common.text.context import Context
from tilmach_common.text.template import Template
from tilmach_common.v1.translator_pb2 import FORMAT_HTML, Correction
from tilmach_formats.pairs import Pair
from tilmach_formats.tmx import Unit, write_tmx


def corrections_as_tmx(corrections: Iterable[Correction]) -> bytes:
    """The oldest first, since TMX has no fractions of a second to order them by."""
    units = []
    for each in sorted(corrections, key=lambda correction: correction.changed):
        html = (each.source, each.target) if each.format == FORMAT_HTML else None
        source, target = (
            Template.parse(side, is_html=bool(html)).text for side in (each.source, each.target)
        )
        pair = Pair(
            0,
            source,
            target,
            Context(each.context),
            each.changed,
            html=html,
            is_correction=True,
            is_aligned=each.unchecked,
        )
        units.append(Unit(each.source_language, each.target_language, pair))
    return write_tmx(units)
