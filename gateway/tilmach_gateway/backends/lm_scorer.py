"""Lets a language model score translations as a system does."""

from itertools import islice

from tilmach_common.rpc.nbest import all_words
from tilmach_common.v1.decoder_pb2 import ScoreTranslationsRequest, ScoreTranslationsResponse
from tilmach_common.v1.lm_pb2 import ScoreRequest, Sentence
from tilmach_gateway.backends.protocols import LanguageModel


class LanguageModelScorer:
    """A Scorer that ignores the source."""

    def __init__(self, lm: LanguageModel) -> None:
        self._lm = lm

    async def score_translations(
        self, request: ScoreTranslationsRequest, timeout: float
    ) -> ScoreTranslationsResponse:
        lists = [sentence.nbest for sentence in request.sentences]
        translations = [
            Sentence(tokens=words, unfinished=hypothesis.unfinished)
            for nbest in lists
            for words, hypothesis in zip(all_words(nbest), nbest.hypotheses, strict=True)
        ]
        reply = await self._lm.score(
            ScoreRequest(model=request.model, sentences=translations), timeout
        )
        response, remaining = ScoreTranslationsResponse(), iter(reply.scores)
        for nbest in lists:
            scores = list(islice(remaining, len(nbest.hypotheses)))
            response.sentences.add(
                status=next((score.status for score in scores if score.status.code), None),
                log_probabilities=(score.log_probability for score in scores),
            )
        return response
