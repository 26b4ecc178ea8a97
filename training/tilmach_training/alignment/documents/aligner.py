"""Aligns two documents in several passes, each of which learns from the one before."""

import numpy as np

from tilmach_training.alignment.documents.lattice import SHAPES, Bead, Lattice, Posterior
from tilmach_training.alignment.documents.layout import Layout
from tilmach_training.alignment.documents.rough_path import rough_path
from tilmach_training.alignment.documents.sentences import SplitDocument
from tilmach_training.alignment.documents.wording import Lexicon, Wording

LEAST_PROBABILITY = 0.7  # a less likely bead is doubtful

_LEARNING_PASSES = 2


def align_documents(
    source: SplitDocument, target: SplitDocument, lexicon: Lexicon | None = None
) -> list[Bead]:
    """The beads that are not doubtful, in order. Unrelated documents have none."""
    layout, wording = Layout(source, target), Wording(source, target, lexicon)
    waypoints = rough_path(layout, wording.anchors())
    last = len(source.sentences), len(target.sentences)
    beads, log_odds = _align(Lattice(waypoints, last), layout, wording)
    for _ in range(_LEARNING_PASSES):
        if not beads:
            break
        layout.fit(beads)
        wording.fit(beads)
        waypoints = [(bead.source.stop, bead.target.stop) for bead in beads]
        beads, log_odds = _align(Lattice(waypoints, last), layout, wording)
    if log_odds < 0:
        return []
    return [bead for bead in beads if bead.probability >= LEAST_PROBABILITY]


def _align(lattice: Lattice, layout: Layout, wording: Wording) -> Posterior:
    blocks = (layout.scores(block) + wording.scores(block) for block in lattice.blocks)
    scores = np.hstack([block.reshape(len(SHAPES), -1).astype(np.float32) for block in blocks])
    return lattice.posterior(scores, layout.omission)
