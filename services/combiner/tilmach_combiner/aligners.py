"""Aligns hypotheses to a backbone."""

from typing import Protocol

import numpy as np

import tilmach_native as native
from tilmach_combiner.ballots import Ballots
from tilmach_combiner.settings import CombinerSettings
from tilmach_combiner.similarity import Matrix, surface_overlap


class Aligner(Protocol):
    """Made for one sentence's ballots."""

    def align(self, backbone: int, deadline: native.Deadline) -> native.Alignments:
        """Links each hypothesis's words, one to one, to the backbone's."""
        ...


class IhmmAligner:
    """An indirect HMM whose emissions mix semantic and surface similarity."""

    def __init__(
        self, ballots: Ballots, semantic: Matrix | None, by_prefix: bool, settings: CombinerSettings
    ) -> None:
        overlap = surface_overlap([word.text for word in ballots.words], by_prefix)
        surface = np.exp(settings.surface_sharpness * (overlap - 1))
        share = settings.semantic_share
        self._ballots = ballots.native
        similarity = (1 - share) * surface + (0 if semantic is None else share * semantic)
        self._similarity = similarity.astype(np.float32)
        self._options = native.IhmmOptions(**settings.ihmm)

    def align(self, backbone: int, deadline: native.Deadline) -> native.Alignments:
        return native.align_ihmm(self._ballots, backbone, self._similarity, self._options, deadline)


class TerAligner:
    """Edit distance with shifts. Words are the same or not, so it needs no lexicon."""

    def __init__(self, ballots: Ballots) -> None:
        self._ballots = ballots.native

    def align(self, backbone: int, deadline: native.Deadline) -> native.Alignments:
        return native.align_ter(self._ballots, backbone, deadline)
