"""What sentences' lengths and paragraph breaks say of a bead (after Gale and Church 1993)."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import regex

from tilmach_training.alignment.documents.lattice import LONGEST_SIDE, SHAPES, Bead, Block, Scores
from tilmach_training.alignment.documents.sentences import SplitDocument

_IDEOGRAPHS = regex.compile(r"\p{Han}+")
_IDEOGRAPH_LETTERS = 2  # it says about as much as this many
_SPREAD, _WIDEST_SPREAD = 0.65, 0.9  # mean difference between the roots of matching lengths
# The usual standard deviation of the log of those roots, with the weight of this many sentences.
_VARIETY, _VARIETY_WEIGHT = 0.3, 5
_ROOT_STEP = 0.1  # of their histogram
_WORST_MISMATCH = 9.0  # nats; a free translation may have any length
# Until the documents show their own, with the weight of this many beads.
_SHAPE_SHARES, _OMISSION_SHARE, _PRIOR_BEADS = (0.82, 0.045, 0.045, 0.004, 0.003, 0.003), 0.04, 20


class _Side:
    """One document. Arrays are indexed by the number of sentences before a place."""

    def __init__(self, document: SplitDocument) -> None:
        self.offsets = np.cumsum([0, *map(_length, document.sentences)])
        self.breaks = np.array([True, *document.ends_paragraph]).astype(np.intp)
        self.break_share = (self.breaks[1:].sum() + 0.5) / len(self.breaks)
        self.count = len(document.sentences)

    def length(self, sentences: range) -> int:
        return int(self.offsets[sentences.stop] - self.offsets[sentences.start])

    def roots(self, size: int, scale: float) -> Scores:
        """Of the length of the `size` sentences before each place.

        The variance of a translation's length grows with the length, so that of its root is fixed.
        """
        starts = np.maximum(0, np.arange(len(self.offsets)) - size)
        return np.sqrt(scale * np.maximum(1, self.offsets - self.offsets[starts]))

    def merging_scores(self, size: int, merged: Sequence[range]) -> Scores:
        """For the paragraph breaks among the `size` sentences before each place."""
        inner = [self.breaks[place] for sentences in merged for place in sentences[1:]]
        # A merge seldom crosses a break, unless every sentence ends with one.
        share = (sum(inner) + 4 * self.break_share**4) / (len(inner) + 4)
        ratios = np.log([(1 - share) / (1 - self.break_share), share / self.break_share])
        scores = np.zeros(len(self.breaks))
        for back in range(1, size):
            scores += np.roll(ratios[self.breaks], back)
        return scores


class Layout:
    """Scores beads by their shape, lengths and paragraph breaks, as fitted to likely beads."""

    def __init__(self, source: SplitDocument, target: SplitDocument) -> None:
        self._source, self._target = _Side(source), _Side(target)
        self.fit([])

    def fit(self, beads: Sequence[Bead]) -> None:
        source, target = self._source, self._target
        lengths = np.array([(source.length(b.source), target.length(b.target)) for b in beads])
        lengths = lengths.reshape(-1, 2)
        # Mean lengths, unlike totals, stay the same when a chapter is missing.
        means = np.array([side.offsets[-1] / side.count for side in (source, target)])
        totals = lengths.sum(axis=0) + means
        scales = np.sqrt(totals[::-1] / totals)  # each side goes half of the way
        differences = np.abs(np.diff(np.sqrt(lengths * scales))).sum()
        spread = (differences + _PRIOR_BEADS * _SPREAD) / (len(beads) + _PRIOR_BEADS)
        self.spread = min(_WIDEST_SPREAD, float(spread))

        sizes = range(1, LONGEST_SIDE + 1)
        self.source_roots = {size: source.roots(size, scales[0]) for size in sizes}
        self.target_roots = {size: target.roots(size, scales[1]) for size in sizes}
        sources, targets = [bead.source for bead in beads], [bead.target for bead in beads]
        self.source_scores, self.target_scores = (
            {
                k: _surprise(roots[k], self.spread) / 2 + side.merging_scores(k, merged)
                for k in sizes
            }
            for side, roots, merged in (
                (source, self.source_roots, sources),
                (target, self.target_roots, targets),
            )
        )
        self._fit_shapes(beads)
        self._fit_breaks(beads)

    def scores(self, block: Block) -> Scores:
        """[shape, row, column] for the beads that end in each cell."""
        rows, columns = (slice(span.start, span.stop) for span in block)
        breaks = self._break_scores[self._source.breaks[rows, None], self._target.breaks[columns]]
        scores = np.empty((len(SHAPES), *breaks.shape))
        for shape, (down, across) in enumerate(SHAPES):
            differences = self.source_roots[down][rows, None] - self.target_roots[across][columns]
            mismatch = np.minimum(np.abs(differences) / self.spread, _WORST_MISMATCH)
            own = self.source_scores[down][rows, None] + self.target_scores[across][columns]
            scores[shape] = self.shape_scores[shape] + own - mismatch
        return scores + breaks

    def _fit_shapes(self, beads: Sequence[Bead]) -> None:
        counts = Counter((len(bead.source), len(bead.target)) for bead in beads)
        gaps = (
            after.start - before.stop
            for first, second in pairwise(beads)
            for before, after in ((first.source, second.source), (first.target, second.target))
        )
        omitted = sum(gap for gap in gaps if 0 < gap <= LONGEST_SIDE)
        total = len(beads) + omitted + _PRIOR_BEADS
        shares = [counts[shape] for shape in SHAPES] + _PRIOR_BEADS * np.array(_SHAPE_SHARES)
        # With the constant of the lengths' Laplace distribution.
        self.shape_scores = np.log(shares / total) - np.log(2 * self.spread)
        self.omission = float(np.log((omitted / 2 + _PRIOR_BEADS * _OMISSION_SHARE) / total))

    def _fit_breaks(self, beads: Sequence[Bead]) -> None:
        """How much likelier than chance it is that a bead ends a paragraph on each side."""
        source, target = self._source.break_share, self._target.break_share
        by_chance = np.outer([1 - source, source], [1 - target, target])
        counts = _PRIOR_BEADS * by_chance
        for bead in beads:
            counts[
                self._source.breaks[bead.source.stop], self._target.breaks[bead.target.stop]
            ] += 1
        self._break_scores: Scores = np.log(counts / counts.sum() / by_chance)


def _length(sentence: str) -> int:
    ideographs = sum(map(len, _IDEOGRAPHS.findall(sentence)))
    return len(sentence) + (_IDEOGRAPH_LETTERS - 1) * ideographs


def _surprise(roots: Scores, spread: float) -> Scores:
    """Minus the log density of each among them all, so that a common length proves little.

    It is a kernel estimate, mixed with a log-normal distribution for the sake of short documents.
    """
    steps = (roots / _ROOT_STEP).round().astype(np.intp)
    counts = np.bincount(steps[1:], minlength=steps.max() + 1)
    reach = int(_WORST_MISMATCH * spread / _ROOT_STEP)
    kernel = np.exp(-np.abs(np.arange(-reach, reach + 1)) * _ROOT_STEP / spread) / (2 * spread)
    seen = np.convolve(counts, kernel)[reach + steps]
    deviations = np.log(roots / np.median(roots[1:])) / _VARIETY
    usual = np.exp(-np.minimum(deviations**2, 9) / 2) / (roots * _VARIETY * np.sqrt(2 * np.pi))
    return -np.log((seen + _VARIETY_WEIGHT * usual) / (counts.sum() + _VARIETY_WEIGHT))
