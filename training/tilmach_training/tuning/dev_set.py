"""Translates held-out sentences and tunes the decoders on them, through the code that serves."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import tilmach_native as native
from tilmach_common.console import StepProgress
from tilmach_common.rpc.batches import workers
from tilmach_common.rpc.decoder_input import decoder_input
from tilmach_common.v1.common_pb2 import NBestList
from tilmach_common.v1.decoder_pb2 import Evidence, SourceSentence
from tilmach_common.v1.segmenter_pb2 import SegmentedSentence
from tilmach_decoder.decoder import Decoder
from tilmach_decoder.features import EVIDENCE, UNKNOWN_WORD
from tilmach_training.tuning.tuner import Tuned, Tuner, Weights

# A small dev set can make jumps pay, and then copied words and symbols come out shuffled.
# Nor may BLEU on one domain make it free to lose content.
_FLOORS = {
    "distortion": 0.01,
    "omission": 0.1,
    "shortfall": 0.5,
    "lost_negation": 3.0,
    "added_negation": 0.2,
}
# Of their starting weights. Held-out pairs are of the training's own kind, so they may have little
# to teach each other, while a user's corrections do.
_EVIDENCE_FLOOR = 0.6
_EVIDENCE_ROUNDS = 3


@dataclass(frozen=True, eq=False)
class DevSet:
    """Segmented held-out sentences, and a tuner that has their references."""

    sentences: Sequence[SegmentedSentence]
    tuner: Tuner
    evidence: Sequence[Mapping[str, Evidence]]  # of each sentence, by granularity

    def inputs(self, granularity: str) -> list[SourceSentence]:
        return [
            decoder_input(sentence.views[granularity].tokens, evidence=evidence.get(granularity))
            for sentence, evidence in zip(self.sentences, self.evidence, strict=True)
        ]

    def decode(self, decoder: Decoder, granularity: str, nbest_size: int) -> Iterator[NBestList]:
        inputs = self.inputs(granularity)
        return workers().map(
            lambda one: decoder.translate(one, nbest_size, native.Deadline()), inputs
        )

    def tune_decoder(self, decoder: Decoder, granularity: str, progress: StepProgress) -> Tuned:
        """Leaves the evidence's weights as they are."""
        search, start = self._search(decoder, granularity)
        fixed = [UNKNOWN_WORD, *EVIDENCE]
        return self.tuner.tune(search, start, progress, fixed=fixed, floors=_FLOORS)

    def tune_evidence(self, decoder: Decoder, granularity: str, progress: StepProgress) -> Tuned:
        """Changes only the evidence's weights."""
        search, start = self._search(decoder, granularity)
        floors = {name: _EVIDENCE_FLOOR * start[name] for name in EVIDENCE if start[name] > 0}
        tuner = replace(self.tuner, rounds=_EVIDENCE_ROUNDS)
        return tuner.tune(
            search, start, progress, fixed=[UNKNOWN_WORD], floors=floors, only=EVIDENCE
        )

    def _search(
        self, decoder: Decoder, granularity: str
    ) -> tuple[Callable[[Weights], Iterator[NBestList]], Weights]:
        """A search with any weights, and the decoder's own."""

        def search(weights: Weights) -> Iterator[NBestList]:
            reweighted = replace(decoder, settings=replace(decoder.settings, weights=weights))
            return self.decode(reweighted, granularity, self.tuner.nbest_size)

        settings = decoder.settings
        return search, {name: settings.weights[name] for name in settings.feature_names}
