"""Translates held-out sentences and tunes the decoders on them, through the code that serves."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import tilmach_native as native
from tilmach.console import Step
from tilmach.training.tuning import Tuned, Tuner, Weights
from tilmach_common.batches import workers
from tilmach_common.v1.common_pb2 import NBestList
from tilmach_common.v1.segmenter_pb2 import SegmentedSentence
from tilmach_decoder.decoder import Decoder
from tilmach_decoder.features import UNKNOWN_WORD
from tilmach_gateway.outcome import decoder_input

# A small dev set can make jumps pay, and then copied words and symbols come out shuffled.
_FLOORS = {"distortion": 0.01}


@dataclass(frozen=True)
class DevSet:
    sentences: Sequence[SegmentedSentence]
    tuner: Tuner

    def decode(self, decoder: Decoder, granularity: str, nbest_size: int) -> Iterator[NBestList]:
        inputs = (decoder_input(sentence.views[granularity]) for sentence in self.sentences)
        return workers().map(
            lambda one: decoder.translate(one, nbest_size, native.Deadline()), inputs
        )

    def tune_decoder(self, decoder: Decoder, granularity: str, progress: Step) -> Tuned:
        def search(weights: Weights) -> Iterator[NBestList]:
            reweighted = replace(decoder, settings=replace(decoder.settings, weights=weights))
            return self.decode(reweighted, granularity, self.tuner.nbest_size)

        return self.tuner.tune(search, decoder.settings.weights, progress, [UNKNOWN_WORD], _FLOORS)
