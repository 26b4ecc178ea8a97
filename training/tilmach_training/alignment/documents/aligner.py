"""Aligns two documents in several passes, each of which learns from the one before."""

import math

import numpy as np

from tilmach_training.alignment.documents.lattice import SHAPES, Bead, Cell, Lattice, Passage
from tilmach_training.alignment.documents.layout import Layout
from tilmach_training.alignment.documents.rough_path import rough_path
from tilmach_training.alignment.documents.sentences import SplitDocument
from tilmach_training.alignment.documents.wording import Lexicon, Wording

LEAST_PROBABILITY = 0.7  # a less likely bead is doubtful

_LEARNING_PASSES = 2
# Log odds of a passage. Before anything is learnt, a free translation has little evidence.
_LEAST_ODDS_TO_LEARN, _LEAST_ODDS = -14.0, 0.0
_CAUTION = 2.0  # since a sentence's words are not independent, as their scores assume


def align_documents(
    source: SplitDocument, target: SplitDocument, lexicon: Lexicon | None = None
) -> list[Bead]:
    """The beads that are not doubtful, in order. Unrelated documents have none."""
    layout, wording = Layout(source, target), Wording(source, target, lexicon)
    waypoints = rough_path(layout, wording.anchors())
    last = len(source.sentences), len(target.sentences)
    passages = _align(Lattice(waypoints, last), layout, wording)
    for _ in range(_LEARNING_PASSES):
        beads = _credible_beads(passages, last, _LEAST_ODDS_TO_LEARN)
        if not beads:
            return []
        layout.fit(beads)
        wording.fit(beads)
        waypoints = [(bead.source.stop, bead.target.stop) for bead in beads]
        passages = _align(Lattice(waypoints, last), layout, wording)
    beads = _credible_beads(passages, last, _LEAST_ODDS)
    return [bead for bead in beads if bead.probability >= LEAST_PROBABILITY]


def _align(lattice: Lattice, layout: Layout, wording: Wording) -> list[Passage]:
    blocks = (layout.scores(block) + wording.scores(block) for block in lattice.blocks)
    scores = np.hstack([block.reshape(len(SHAPES), -1).astype(np.float32) for block in blocks])
    return lattice.passages(scores, layout.omission)


def _credible_beads(passages: list[Passage], last: Cell, least_odds: float) -> list[Bead]:
    """Among enough places, some passage matches by chance, so its evidence must outweigh them."""
    credible = []
    for beads, evidence in passages:
        sources = beads[-1].source.stop - beads[0].source.start
        targets = beads[-1].target.stop - beads[0].target.start
        places = (1 + last[0] - sources) * (1 + last[1] - targets)
        if evidence - _CAUTION * math.log(places) > least_odds:
            credible += beads
    return credible
