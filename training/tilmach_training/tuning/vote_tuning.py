"""Tunes a combiner's weights, and compares combiners by cross-validation."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import tilmach_native as native
from tilmach_combiner.combiner import Combiner
from tilmach_common.console import StepProgress
from tilmach_common.rpc.batches import workers
from tilmach_common.v1.combiner_pb2 import Candidates
from tilmach_common.v1.common_pb2 import NBestList
from tilmach_training.tuning.tuner import Tuned, Tuner, Weights

_FOLDS = 2
_FLOORS = {"coverage": 0.1, "kept_negation": 2.0}  # BLEU alone would make it cheap to lose content
_CEILINGS = {"added_negation": -0.4}  # and might pay for any common word, such as "not"
_FOLD_ROUNDS, _FOLD_NBEST_SIZE = 3, 25  # enough to compare by
_SHARPNESS = 30.0  # twice a decoder's, since the vote has twice the features
_RUN = 20  # neighbouring sentences are alike, so they go to one fold


class VoteTuning:
    """One untuned combiner on the dev set, with every sentence taken as close to the memory."""

    def __init__(self, combiner: Combiner, candidates: Sequence[Candidates], tuner: Tuner) -> None:
        self._start = combiner.settings.weights
        self._tuner, self.candidates = replace(tuner, sharpness=_SHARPNESS), candidates
        self._spaces = list(
            workers().map(lambda one: combiner.search_space(one, native.Deadline()), candidates)
        )

    def tune(self, progress: StepProgress) -> Tuned:
        # BLEU counts whole words, so it would let the vote trade long words for short ones.
        tuner = replace(self._tuner, with_chrf=self._tuner.language.spaced)
        return self._tune(tuner, range(len(self._spaces)), progress)

    def best_lists(self, weights: Weights) -> list[NBestList]:
        return list(self._search(range(len(self._spaces)), weights, 1))

    def cross_validate(self) -> float:
        return self._tuner.bleu(self.held_out_lists(1))

    def held_out_lists(self, size: int) -> list[NBestList]:
        """Each fold of the dev set, combined with weights that were tuned on the others."""
        count = len(self._spaces)
        run = max(1, min(_RUN, count // _FOLDS))
        tuner = replace(self._tuner, rounds=_FOLD_ROUNDS, nbest_size=_FOLD_NBEST_SIZE)
        outputs: dict[int, NBestList] = {}
        for fold in range(_FOLDS):
            held_out = [i for i in range(count) if i // run % _FOLDS == fold]
            rest = [i for i in range(count) if i // run % _FOLDS != fold]
            weights = self._tune(tuner, rest, StepProgress()).weights if rest else self._start
            outputs.update(zip(held_out, self._search(held_out, weights, size), strict=True))
        return [outputs[i] for i in range(count)]

    def _tune(self, tuner: Tuner, sentences: Sequence[int], progress: StepProgress) -> Tuned:
        tuner = replace(tuner, references=[tuner.references[i] for i in sentences])
        return tuner.tune(
            lambda weights: self._search(sentences, weights, tuner.nbest_size),
            self._start,
            progress,
            floors=_FLOORS,
            ceilings=_CEILINGS,
        )

    def _search(self, sentences: Sequence[int], weights: Weights, size: int) -> Iterator[NBestList]:
        return workers().map(
            lambda i: self._spaces[i].search(weights, size, native.Deadline()).nbest, sentences
        )
