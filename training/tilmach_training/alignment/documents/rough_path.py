"""Finds roughly where the alignment runs, even if a long passage is missing.

It is a Viterbi search by lengths and anchors, cheap enough for a wide band. It runs from both ends
and keeps only each block's first row, where the best column is the one with the best sum.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tilmach_common.errors import InvalidInputError
from tilmach_training.alignment.documents.lattice import BLOCK_ROWS, SHAPES, Cell
from tilmach_training.alignment.documents.layout import Layout

Row = NDArray[np.float32]

MOST_CELLS = 1_000_000_000
_MARGIN = 1_500  # sentences, beyond the difference between the documents' lengths
_GAP_OPENING, _ANCHOR = -12.0, 2.5
_SHAPES = SHAPES[:3]


def rough_path(layout: Layout, anchors: Mapping[int, Sequence[int]]) -> list[Cell]:
    """A cell in each block's first row. `anchors` has, for a source sentence, the target
    sentences with which it shares a rare word."""
    sources, targets = len(layout.source_roots[1]) - 1, len(layout.target_roots[1]) - 1
    if sources * min(targets, abs(sources - targets) + 2 * _MARGIN) > MOST_CELLS:
        raise InvalidInputError(
            f"{sources:,} and {targets:,} sentences are too many for documents that differ so "
            "much in length; align them part by part"
        )
    kept = range(0, sources + 1, BLOCK_ROWS)
    forward = _Search(layout, anchors, sources, targets, backward=False)
    firsts = {i: row.copy() for i, row in enumerate(forward.rows()) if i in kept}
    backward = _Search(layout, anchors, sources, targets, backward=True)
    cells = [
        (i, forward.band(i).start + int((firsts[i] + row[::-1]).argmax()))
        for i, row in zip(range(sources, -1, -1), backward.rows(), strict=True)
        if i in kept
    ]
    return cells[::-1]


@dataclass(frozen=True)
class _Search:
    layout: Layout
    anchors: Mapping[int, Sequence[int]]
    sources: int
    targets: int
    backward: bool

    def band(self, row: int) -> slice:
        surplus = self.targets - self.sources
        left, right = row + min(0, surplus) - _MARGIN, row + max(0, surplus) + _MARGIN
        return slice(max(0, left), min(self.targets, right) + 1)

    def rows(self) -> Iterator[Row]:
        """The best score of a path to each cell of the band, row by row."""
        layout, sharpness = self.layout, 1 / self.layout.spread
        source_roots, source_scores, target_roots, target_scores = (
            {size: self._in_order(by_size[size] * factor, size) for size in (1, 2)}
            for by_size, factor in (
                (layout.source_roots, sharpness),
                (layout.source_scores, 1),
                (layout.target_roots, sharpness),
                (layout.target_scores, 1),
            )
        )
        # The latest three rows, each after two columns that no path reaches.
        latest = np.full((3, self.targets + 3), -np.inf, np.float32)
        in_gap = np.full(self.targets + 1, _GAP_OPENING, np.float32)
        latest[0, 2:] = np.maximum(in_gap, layout.omission * np.arange(self.targets + 1))
        yield latest[0, 2:][self.band(0)]
        for i in range(1, self.sources + 1):
            band = self.band(i)
            row = latest[(i - 1) % 3, 2:][band] + np.float32(layout.omission)
            for shape, (down, across) in enumerate(_SHAPES):
                mismatch = np.abs(target_roots[across][band] - source_roots[down][i])
                scores = latest[(i - down) % 3, 2 - across :][band] - mismatch
                scores += target_scores[across][band]
                scores += source_scores[down][i] + np.float32(layout.shape_scores[shape])
                if shape == 0:
                    for j in self._anchored_columns(i):
                        if band.start <= j < band.stop:
                            scores[j - band.start] += _ANCHOR
                np.maximum(row, scores, out=row)
            np.maximum(row[1:], row[:-1] + np.float32(layout.omission), out=row[1:])
            in_gap[band] = np.maximum.accumulate(np.maximum(in_gap[band], row + _GAP_OPENING))
            yield np.maximum(row, in_gap[band], out=latest[i % 3, 2:][band])

    def _in_order(self, values: NDArray[np.float64], size: int) -> Row:
        """Turns values for the sentences before each place into this search's direction."""
        return (np.roll(values[::-1], size) if self.backward else values).astype(np.float32)

    def _anchored_columns(self, row: int) -> list[int]:
        if self.backward:
            return [self.targets - j for j in self.anchors.get(self.sources - row, ())]
        return [j + 1 for j in self.anchors.get(row - 1, ())]
