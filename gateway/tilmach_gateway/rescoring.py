"""Ranks the combiner's n-best again, with the scores of neural models."""

import asyncio
from collections.abc import Mapping, Sequence
from itertools import islice

import numpy as np

import tilmach_native as native
from tilmach_common.errors import TilmachError
from tilmach_common.manifest import LM, Manifest
from tilmach_common.nbest import all_words
from tilmach_common.v1.combiner_pb2 import Rescoring
from tilmach_common.v1.common_pb2 import NBestList
from tilmach_common.v1.decoder_pb2 import ScoreTranslationsRequest, SentenceTranslations
from tilmach_common.v1.lm_pb2 import ScoreRequest, Sentence
from tilmach_gateway.backends import Backends, decoder_name
from tilmach_gateway.outcome import Outcome

# The features that need no scorer. The vote has the n-gram model in it already, but a neural one
# helps more where it can take that one's place.
VOTE, WORDS, NGRAMS = "vote", "words", "language_model"

Scores = Sequence[float]  # of each hypothesis


def rescoring_features(nbest: NBestList, scores: Mapping[str, Scores]) -> dict[str, Scores]:
    """`scores` are by scorer."""
    hypotheses, names = nbest.hypotheses, list(nbest.feature_names)
    return {
        VOTE: [each.score for each in hypotheses],
        WORDS: [len(each.tokens) for each in hypotheses],
        NGRAMS: [
            each.features[names.index(NGRAMS)] if NGRAMS in names else 0 for each in hypotheses
        ],
        **scores,
    }


def rerank(
    nbest: NBestList, scores: Mapping[str, Scores], weights: Mapping[str, float]
) -> tuple[NBestList, int]:
    """Returns the new list, and the old rank of its best."""
    features = rescoring_features(nbest, scores)
    rows = np.column_stack(list(features.values()))
    totals = (rows * [weights[name] for name in features]).sum(axis=1)
    order = np.argsort(-totals, kind="stable").tolist()
    result = NBestList(system=nbest.system, feature_names=features, tokens=nbest.tokens)
    for rank in order:
        tokens = nbest.hypotheses[rank].tokens
        result.hypotheses.add(tokens=tokens, features=rows[rank], score=totals[rank])
    return result, order[0]


class Rescorer:
    """Made for one request, so that it waits for a slow scorer only once."""

    def __init__(
        self, manifest: Manifest, backends: Backends, deadline: native.Deadline, patient: bool
    ) -> None:
        self._manifest, self._backends, self._deadline = manifest, backends, deadline
        self._patient = patient  # for a caller that wants no translation without the scores
        self._failed: set[str] = set()

    async def rescore(self, chunk: Sequence[Outcome], rescorings: Sequence[Rescoring]) -> None:
        by_scorers = {frozenset(each.weights) - {VOTE, WORDS, NGRAMS}: each for each in rescorings}
        scorers = sorted(frozenset().union(*by_scorers))
        lists = [outcome.final for outcome in chunk]
        for nbest in lists:  # a longer list, made for alternatives, must not change the winner
            del nbest.hypotheses[rescorings[0].nbest_size :]
        replies = await asyncio.gather(*(self._ask(name, chunk, lists) for name in scorers))
        for outcome, nbest, *own in zip(chunk, lists, *replies, strict=True):
            scores = {name: each for name, each in zip(scorers, own, strict=True) if each}
            outcome.missing += (_service(name) for name in scorers if name not in scores)
            if scores:
                weights = by_scorers[frozenset(scores)].weights
                outcome.final, outcome.winner = rerank(nbest, scores, weights)

    async def _ask(
        self, scorer: str, chunk: Sequence[Outcome], lists: Sequence[NBestList]
    ) -> list[Scores]:
        """Each sentence's scores, or none for it if the scorer failed."""
        timeout = self._deadline.remaining()
        if not self._patient:  # half is kept, so that a slow scorer does not cost the translation
            timeout = min(self._backends.rescoring_seconds, timeout / 2)
        if scorer not in self._failed:
            try:
                if scorer == LM and self._backends.lm:
                    request = ScoreRequest(model=self._manifest.ref, sentences=_sentences(lists))
                    each = iter((await self._backends.lm.score(request, timeout)).scores)
                    groups = (list(islice(each, len(nbest.hypotheses))) for nbest in lists)
                    return [
                        [] if any(s.status.code for s in own) else [s.log_probability for s in own]
                        for own in groups
                    ]
                if decoder := self._backends.decoders.get(scorer):
                    reply = await decoder.score_translations(
                        self._translations(scorer, chunk, lists), timeout
                    )
                    return [sentence.log_probabilities for sentence in reply.sentences]
            except TilmachError:
                self._failed.add(scorer)
        return [[] for _ in lists]

    def _translations(
        self, system: str, chunk: Sequence[Outcome], lists: Sequence[NBestList]
    ) -> ScoreTranslationsRequest:
        granularity = self._manifest.systems[system]
        sentences = (
            SentenceTranslations(source=outcome.decoder_input(granularity), nbest=nbest)
            for outcome, nbest in zip(chunk, lists, strict=True)
        )
        return ScoreTranslationsRequest(
            model=self._manifest.ref, system=system, sentences=sentences
        )


def _sentences(lists: Sequence[NBestList]) -> list[Sentence]:
    return [Sentence(tokens=words) for nbest in lists for words in all_words(nbest)]


def _service(scorer: str) -> str:
    return LM if scorer == LM else decoder_name(scorer)
