"""The banded forward-backward algorithm, against a listing of every path."""

import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tilmach_training.alignment.documents import lattice
from tilmach_training.alignment.documents.lattice import SHAPES, Lattice

OMISSION = -1.5


def paths(cell, scores):
    """Each path to the cell, as its score and its beads."""
    if cell == (0, 0):
        yield 0.0, []
    i, j = cell
    for shape, (down, across) in enumerate([*SHAPES, (1, 0), (0, 1)]):
        if down <= i and across <= j:
            for score, beads in paths((i - down, j - across), scores):
                if down and across:
                    bead = range(i - down, i), range(j - across, j)
                    yield score + scores[shape, i, j], [*beads, bead]
                else:
                    yield score + OMISSION, beads


@pytest.mark.parametrize("seed", range(6))
def test_posteriors_are_those_of_every_path(seed, monkeypatch):
    monkeypatch.setattr(lattice, "_GAP_OPENING", -1e3)
    monkeypatch.setattr(lattice, "BLOCK_ROWS", 2)
    scores = np.random.default_rng(seed).normal(0, 3, (len(SHAPES), 5, 6)).astype(np.float32)
    weights, total = Counter(), 0
    for score, beads in paths((4, 5), scores):
        total += math.exp(score)
        weights.update(dict.fromkeys(beads, math.exp(score)))
    expected = {bead: weight / total for bead, weight in weights.items() if weight > total / 2}
    [(found, _)] = Lattice([], (4, 5)).passages(scores.reshape(len(SHAPES), -1), OMISSION)
    assert expected
    assert {bead[:2]: bead.probability for bead in found} == pytest.approx(expected, rel=1e-4)


@settings(max_examples=30)
@given(st.integers(1, 200), st.integers(1, 900), st.randoms(use_true_random=False))
@pytest.mark.filterwarnings("error")
def test_any_band_leads_to_the_last_cell_and_its_beads_never_overlap(sources, targets, rng):
    waypoints = [(i, rng.randint(0, targets)) for i in range(0, sources, 40)]
    band = Lattice(waypoints, (sources, targets))
    cells = sum(len(block.rows) * len(block.columns) for block in band.blocks)
    scores = np.random.default_rng(0).normal(0, 4, (len(SHAPES), cells)).astype(np.float32)
    passages = band.passages(scores, OMISSION)
    beads = [bead for passage in passages for bead in passage.beads]
    assert all(math.isfinite(passage.evidence) for passage in passages)
    for side in (0, 1):
        used = [sentence for bead in beads for sentence in bead[side]]
        assert used == sorted(set(used))
