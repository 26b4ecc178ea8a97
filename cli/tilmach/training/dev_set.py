"""Tunes the decoders and the combiner on held-out sentences, through the code that serves."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import tilmach_native as native
from tilmach.console import Step
from tilmach.training.tuning import Tuned, Tuner, Weights
from tilmach_combiner.combiner import Combiner
from tilmach_common.batches import workers
from tilmach_common.v1.combiner_pb2 import Candidates
from tilmach_common.v1.common_pb2 import NBestList
from tilmach_common.v1.segmenter_pb2 import SegmentedSentence
from tilmach_decoder.decoder import Decoder
from tilmach_decoder.features import UNKNOWN_WORD
from tilmach_gateway.pipeline import VOTING_NBEST_SIZE, decoder_input

_NBEST_SIZE = 100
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
            return self.decode(reweighted, granularity, _NBEST_SIZE)

        return self.tuner.tune(search, decoder.settings.weights, progress, [UNKNOWN_WORD], _FLOORS)

    def candidates(
        self, decoders: Sequence[Decoder], granularities: Mapping[str, str], base: str
    ) -> list[Candidates]:
        lists = [
            self.decode(each, granularities[each.system], VOTING_NBEST_SIZE) for each in decoders
        ]
        return [
            Candidates(source=sentence.views[base].tokens, lists=own)
            for sentence, *own in zip(self.sentences, *lists, strict=True)
        ]

    def tune_combiner(
        self, combiner: Combiner, candidates: Sequence[Candidates], progress: Step
    ) -> Tuned:
        forever = native.Deadline()
        networks = list(
            workers().map(lambda one: combiner.build_networks(one, forever), candidates)
        )

        def search(weights: Weights) -> Iterator[NBestList]:
            reweighted = replace(combiner, settings=replace(combiner.settings, weights=weights))
            return workers().map(
                lambda one: reweighted.search(one, _NBEST_SIZE, forever).nbest, networks
            )

        return self.tuner.tune(search, combiner.settings.weights, progress)
