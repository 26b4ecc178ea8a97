"""The forward-backward algorithm over a band of the ways to align two documents.

Cell (i, j) stands for having aligned i source and j target sentences. A *bead* is a step that
joins a few sentences of each. Its score is a log-likelihood ratio against their being unrelated.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Cell = tuple[int, int]
Indexes = NDArray[np.intp]
Scores = NDArray[np.float64]

SHAPES = ((1, 1), (2, 1), (1, 2), (2, 2), (3, 1), (1, 3))  # source and target sentences
LONGEST_SIDE = 3
BLOCK_ROWS = 32

_LONG_GAP = 10  # sentences
_MARGIN, _WIDENING = 12, 48  # columns on either side of the expected path
# A passage that one document lacks costs this much to begin, and little for each sentence.
_GAP_OPENING, _GAP_SENTENCE = -12.0, -0.05


class Block(NamedTuple):
    """A rectangle of cells."""

    rows: range
    columns: range


class Bead(NamedTuple):
    """Sentences that translate each other, with the posterior probability of that."""

    source: range
    target: range
    probability: float


class Passage(NamedTuple):
    """A run of likely beads with no long gap among them."""

    beads: list[Bead]
    evidence: float  # the log-likelihood ratio of all the ways through it


class Lattice:
    """The cells near a path, numbered row by row."""

    def __init__(self, waypoints: Sequence[Cell], last: Cell) -> None:
        self.blocks = list(_blocks(waypoints, last))
        spans = [block.columns for block in self.blocks for _ in block.rows]
        self._lefts = np.array([span.start for span in spans])
        self._widths = np.array([len(span) for span in spans])
        self._bounds = np.append(0, np.cumsum(self._widths))
        self._rows = np.repeat(np.arange(len(spans)), self._widths)
        self._columns = np.arange(self._bounds[-1]) - (self._bounds[:-1] - self._lefts)[self._rows]

    def passages(self, scores: NDArray[np.float32], omission: float) -> list[Passage]:
        """The beads that are more likely than not, in order.

        `scores` is [shape, cell], for the beads that end in each cell. `omission` is the score of
        one sentence that has no translation.
        """
        before = self._neighbours(-1)
        forward = _sweep(scores, before, self._bounds, omission)
        rest = self._backward(scores, omission) - forward[-2]
        beads = sorted(self._likely_beads(scores, before, forward, rest), key=lambda b: b.source[0])
        passages = []
        for run in _runs(beads):
            first = self._number(run[0].source.start, run[0].target.start)
            last = self._number(run[-1].source.stop, run[-1].target.stop)
            passages.append(Passage(run, float(forward[last] - forward[first])))
        return passages

    def _number(self, row: int, column: int) -> int:
        return int(self._bounds[row] + column - self._lefts[row])

    def _backward(self, scores: NDArray[np.float32], omission: float) -> Scores:
        """It is the forward sweep of both documents read from their ends."""
        after, size = self._neighbours(1), len(self._rows)
        leaving = np.take_along_axis(scores, np.minimum(after[:-1], size - 1), axis=1)
        before = np.where(after < size, size - 1 - after, size)[:, ::-1]
        return _sweep(leaving[:, ::-1], before, size - self._bounds[::-1], omission)[-2::-1]

    def _neighbours(self, direction: int) -> NDArray[np.int32]:
        """[step, cell] the cell at the other end of each bead, and last of a step of one row.

        Outside the band it is the number of cells.
        """
        steps = (*SHAPES, (1, 0))
        cells = np.empty((len(steps), len(self._rows)), np.int32)
        for found, (down, across) in zip(cells, steps, strict=True):
            wanted = self._rows + direction * down
            rows = wanted.clip(0, len(self._lefts) - 1)
            places = self._columns + direction * across - self._lefts[rows]
            inside = (rows == wanted) & (places >= 0) & (places < self._widths[rows])
            found[:] = np.where(inside, self._bounds[rows] + places, len(found))
        return cells

    def _likely_beads(
        self, scores: NDArray[np.float32], before: NDArray[np.int32], forward: Scores, rest: Scores
    ) -> Iterator[Bead]:
        for shape, (down, across) in enumerate(SHAPES):
            shares = forward[before[shape]] + scores[shape] + rest
            for cell in np.flatnonzero(shares > np.log(0.5)):
                i, j = int(self._rows[cell]), int(self._columns[cell])
                probability = min(1.0, float(np.exp(shares[cell])))
                yield Bead(range(i - down, i), range(j - across, j), probability)


def _runs(beads: Sequence[Bead]) -> Iterator[list[Bead]]:
    run = list(beads[:1])
    for before, bead in pairwise(beads):
        skipped = bead.source.start - before.source.stop, bead.target.start - before.target.stop
        if max(skipped) >= _LONG_GAP:
            yield run
            run = []
        run.append(bead)
    if run:
        yield run


def _blocks(waypoints: Sequence[Cell], last: Cell) -> Iterator[Block]:
    """Between distant waypoints the path is unknown, so the band widens there."""
    inner = (cell for cell in waypoints if 0 < cell[0] < last[0])
    rows, columns = np.maximum.accumulate([(0, 0), *inner, last]).T
    for top in range(0, last[0] + 1, BLOCK_ROWS):
        bottom = min(top + BLOCK_ROWS, last[0])
        straight = np.interp([top, bottom], rows, columns).astype(int)
        left = max(columns[rows.searchsorted(top, "right") - 1], straight[0] - _WIDENING)
        right = min(columns[rows.searchsorted(bottom)], straight[1] + _WIDENING)
        yield Block(
            range(top, min(top + BLOCK_ROWS, last[0] + 1)),
            range(max(0, left - _MARGIN), min(last[1], right + _MARGIN) + 1),
        )


def _sweep(
    scores: NDArray[np.float32], before: NDArray[np.int32], bounds: Indexes, omission: float
) -> Scores:
    """The log of the summed weights of the paths to each cell, then -inf for those outside."""
    totals, in_gap = np.full((2, bounds[-1] + 1), -np.inf)
    steps = np.arange(np.diff(bounds).max())
    omissions, gaps = omission * steps, _GAP_SENTENCE * steps
    for start, end in pairwise(bounds.tolist()):
        cells, width = before[:, start:end], end - start
        arriving = totals[cells]
        above = arriving[-1]
        in_gap[start:end] = np.logaddexp(in_gap[cells[-1]], above + _GAP_OPENING) + _GAP_SENTENCE
        above += omission
        arriving[:-1] += scores[:, start:end]
        row = np.logaddexp(np.logaddexp.reduce(arriving), in_gap[start:end])
        if start == 0:
            row[0] = 0
        # Along a row, each cell can be reached from every one before it.
        by_omissions = np.logaddexp.accumulate(row - omissions[:width]) + omissions[:width]
        by_gap = np.logaddexp.accumulate(row - gaps[:width]) + gaps[:width]
        by_omissions[1:] = np.logaddexp(by_omissions[1:], by_gap[:-1] + _GAP_OPENING)
        totals[start:end] = by_omissions
    return totals
