"""Aligns hypotheses to a backbone."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

import tilmach_native as native
from tilmach_combiner.ballots import Ballots
from tilmach_combiner.settings import CombinerSettings
from tilmach_combiner.similarity import Matrix, surface_overlap


class Aligner(Protocol):
    """Made for one sentence."""

    def align(
        self, ballots: Ballots, backbone: int, deadline: native.Deadline
    ) -> native.Alignments:
        """Links each hypothesis's words, one to one, to the backbone's."""
        ...


class IhmmAligner:
    """An indirect HMM whose emissions mix semantic and surface similarity."""

    def __init__(
        self, words: Sequence[str], semantic: Matrix, by_prefix: bool, settings: CombinerSettings
    ) -> None:
        surface = np.exp(settings.surface_sharpness * (surface_overlap(words, by_prefix) - 1))
        share = settings.semantic_share
        self._similarity = (share * semantic + (1 - share) * surface).astype(np.float32)
        self._options = native.IhmmOptions(**settings.ihmm)

    def align(
        self, ballots: Ballots, backbone: int, deadline: native.Deadline
    ) -> native.Alignments:
        return native.align_ihmm(
            ballots.native, backbone, self._similarity, self._options, deadline
        )
