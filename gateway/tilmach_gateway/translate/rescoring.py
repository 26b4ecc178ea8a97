"""The stage that ranks the vote's n-best list again, with the scores of neural models."""

from collections.abc import Sequence

import tilmach_native as native
from tilmach_common.errors import TilmachError
from tilmach_common.model.manifest import LM, Manifest
from tilmach_common.model.rescoring import NGRAMS, VOTE, WORDS, Scores, rerank
from tilmach_common.v1.combiner_pb2 import Rescoring
from tilmach_common.v1.decoder_pb2 import ScoreTranslationsRequest
from tilmach_gateway.backends.fan_out import attempt, run_together
from tilmach_gateway.backends.lm_scorer import LanguageModelScorer
from tilmach_gateway.backends.protocols import Backends, Scorer
from tilmach_gateway.translate.segment import Segment


class Rescorer:
    """Rescores the segments of one request. A scorer that fails is not asked again in it.

    A `patient` one gives the scorers all the time that is left.
    """

    def __init__(
        self, manifest: Manifest, backends: Backends, deadline: native.Deadline, *, patient: bool
    ) -> None:
        self._manifest, self._deadline = manifest, deadline
        self._patient, self._longest_wait = patient, backends.rescoring_seconds
        self._scorers: dict[str, Scorer] = {
            name: backends.decoders[name]
            for name, system in manifest.systems.items()
            if system.can_score
        }
        if backends.lm:
            self._scorers[LM] = LanguageModelScorer(backends.lm)

    async def rescore(self, chunk: Sequence[Segment], rescorings: Sequence[Rescoring]) -> None:
        weights = {frozenset(r.weights) - {VOTE, WORDS, NGRAMS}: r.weights for r in rescorings}
        scorers = sorted(frozenset().union(*weights))
        for segment in chunk:  # a longer list, made for alternatives, must not change the winner
            del segment.ranking.hypotheses[rescorings[0].nbest_size :]
        replies = await run_together(self._ask(name, chunk) for name in scorers)
        for segment, *answers in zip(chunk, *replies, strict=True):
            scores = {name: answer for name, answer in zip(scorers, answers, strict=True) if answer}
            segment.missing_services += (self._service(s) for s in scorers if s not in scores)
            if scores:
                segment.ranking, segment.rank_in_vote = rerank(
                    segment.ranking, scores, weights[frozenset(scores)]
                )

    async def _ask(self, name: str, chunk: Sequence[Segment]) -> list[Scores]:
        """Each segment's scores, which are empty if the scorer failed on it."""
        if scorer := self._scorers.get(name):
            scores = await attempt(self._score(name, scorer, chunk))
            if not isinstance(scores, TilmachError):
                return scores
            self._scorers.pop(name, None)
        return [[] for _ in chunk]

    async def _score(self, name: str, scorer: Scorer, chunk: Sequence[Segment]) -> list[Scores]:
        system = self._manifest.systems.get(name)
        request = ScoreTranslationsRequest(model=self._manifest.ref, system=name)
        for segment in chunk:
            source = segment.decoder_input(system) if system else None
            request.sentences.add(source=source, nbest=segment.ranking)
        timeout = self._deadline.remaining()
        if not self._patient:  # half is kept, so that a slow scorer does not cost the translation
            timeout = min(self._longest_wait, timeout / 2)
        reply = await scorer.score_translations(request, timeout)
        return [
            () if scored.status.code else scored.log_probabilities
            for _, scored in zip(chunk, reply.sentences, strict=True)
        ]

    def _service(self, scorer: str) -> str:
        system = self._manifest.systems.get(scorer)
        return system.service if system else scorer
