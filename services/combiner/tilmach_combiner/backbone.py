"""Chooses the hypotheses whose word order the confusion networks take."""

import numpy as np

import tilmach_native as native
from tilmach_combiner.ballots import Ballots


def choose_backbones(ballots: Ballots, votes: native.NgramVotes) -> list[int]:
    """Each system's hypothesis of minimum Bayes risk: the one closest in BLEU to all the others."""
    gains = np.array(native.consensus_bleu(ballots.native, votes))
    return [
        int(np.where(ballots.systems == system, gains, -1).argmax())
        for system in np.unique(ballots.systems)
    ]
