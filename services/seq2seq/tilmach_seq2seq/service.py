"""The Decoder contract, for the attention model."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from tilmach_common import limits
from tilmach_common.errors import InvalidInputError
from tilmach_common.model.manifest import Manifest
from tilmach_common.model.system import SEQ2SEQ
from tilmach_common.neural.work_queue import WorkQueue
from tilmach_common.rpc.batches import status_of
from tilmach_common.rpc.nbest import all_words, check_nbest, check_source
from tilmach_common.v1 import decoder_pb2 as api
from tilmach_common.v1.common_pb2 import Hypothesis, NBestList, SourceToken, Status
from tilmach_seq2seq.model import Request, Seq2seq
from tilmach_seq2seq.settings import NETWORK_FOLDER, SEARCH_FOLDER, SearchSettings

T = TypeVar("T")

# Source tokens in a batch. A cancelled call stops when its batch ends.
_BATCH_TOKENS = {"cpu": 512, "cuda": 8_192}


class Seq2seqService:
    """Answers the calls of decoder.proto with a model's attention network."""

    def __init__(self, model: Path, system: str) -> None:
        self._manifest = Manifest.load(model, NETWORK_FOLDER, SEARCH_FOLDER)
        self._system = self._manifest.system(system, SEQ2SEQ)
        self._model = Seq2seq.load(
            model / NETWORK_FOLDER, SearchSettings.load(model / SEARCH_FOLDER), system
        )
        self._queue = WorkQueue(_BATCH_TOKENS[self._model.network.bias.device.type])

    async def decode(self, request: api.DecodeRequest, timeout: float) -> api.DecodeResponse:
        self._manifest.check_ref(request.model)
        self._system.check_name(request.system)
        limits.check_nbest_batch(len(request.sentences), request.nbest_size)
        good, failures = _sort_out(request.sentences, check_source)
        jobs = [Request(each, request.nbest_size or 1, request.include_attention) for each in good]
        lists = iter(await self._queue.run(self._model.translate, jobs, _request_size, timeout))
        sentences = (
            api.DecodedSentence(status=failure, nbest=None if failure else next(lists))
            for failure in failures
        )
        return api.DecodeResponse(model=self._manifest.ref, sentences=sentences)

    async def score_translations(
        self, request: api.ScoreTranslationsRequest, timeout: float
    ) -> api.ScoreTranslationsResponse:
        self._manifest.check_ref(request.model)
        self._system.check_name(request.system)
        limits.check_nbest_batch(len(request.sentences), 1)
        good, failures = _sort_out(request.sentences, _check_translations)
        scores = iter(await self._queue.run(self._score, good, _translations_size, timeout))
        sentences = (
            api.TranslationScores(status=failure, log_probabilities=() if failure else next(scores))
            for failure in failures
        )
        return api.ScoreTranslationsResponse(model=self._manifest.ref, sentences=sentences)

    async def self_test(self, timeout: float) -> None:
        # An unknown word is copied without the network, but scoring always runs it.
        sentence = api.SentenceTranslations(
            source=api.SourceSentence(tokens=[SourceToken(surface="a")]),
            nbest=NBestList(hypotheses=[Hypothesis()]),
        )
        await self.score_translations(api.ScoreTranslationsRequest(sentences=[sentence]), timeout)
        await self.decode(api.DecodeRequest(sentences=[sentence.source]), timeout)

    def _score(self, sentences: Sequence[api.SentenceTranslations]) -> list[list[float]]:
        return [self._model.score(each.source, all_words(each.nbest)) for each in sentences]


def _request_size(request: Request) -> int:
    return len(request.sentence.tokens)


def _translations_size(sentence: api.SentenceTranslations) -> int:
    return len(sentence.source.tokens)


def _check_translations(sentence: api.SentenceTranslations) -> None:
    check_source(sentence.source)
    check_nbest(sentence.nbest)


def _sort_out(
    items: Sequence[T], check: Callable[[T], None]
) -> tuple[list[T], list[Status | None]]:
    """The good items, and each item's failure if it has one."""
    good: list[T] = []
    failures: list[Status | None] = []
    for item in items:
        try:
            check(item)
        except InvalidInputError as error:
            failures.append(status_of(error))
        else:
            good.append(item)
            failures.append(None)
    return good, failures
