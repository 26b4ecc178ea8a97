"""The LanguageModel contract."""

import asyncio
import statistics
import time
from collections import deque
from collections.abc import AsyncIterable, AsyncIterator, Mapping, Sequence
from pathlib import Path

from tilmach_common import limits
from tilmach_common.errors import InvalidInputError
from tilmach_common.model.manifest import LM, Manifest
from tilmach_common.model.vocabulary import SENTENCE_END, UNKNOWN
from tilmach_common.neural.work_queue import WorkQueue
from tilmach_common.rpc.batches import status_of
from tilmach_common.v1 import lm_pb2 as api
from tilmach_lm.model import BATCH_TOKENS, PREDICTION_CONTEXT, NeuralLm, Question
from tilmach_lm.perplexity import PerplexityMeter

_DEFAULT_TOP_K = 10
_RECENT_CALLS = 100
_LINES_AT_ONCE = 200  # of a text that is evaluated, so that other calls get their turn


class _Loaded:
    def __init__(self, model: Path) -> None:
        self.manifest = Manifest.load(model, LM)
        self.lm = NeuralLm.load(model / LM)
        self.latencies: deque[float] = deque(maxlen=_RECENT_CALLS)

    def describe(self, name: str) -> api.LoadedModel:
        lm = self.lm
        return api.LoadedModel(
            name=name,
            arch=lm.settings.shape.arch,
            unit=lm.settings.tokeniser.unit,
            vocabulary_size=len(lm.vocabulary.tokens),
            parameters=sum(each.numel() for each in lm.network.parameters()),
            size_bytes=sum(p.nbytes for copy in {lm.network, lm.scorer} for p in copy.parameters()),
            device=lm.device.type,
            recent_latency_ms=1000 * statistics.median(self.latencies) if self.latencies else None,
        )


class LmService:
    """Answers the calls of lm.proto with several language models, by name."""

    def __init__(self, models: Mapping[str, Path]) -> None:
        self._models = {name: _Loaded(path) for name, path in models.items()}
        self._names = {each.manifest.model_id: name for name, each in self._models.items()}
        self._queue = WorkQueue(BATCH_TOKENS)

    async def score(self, request: api.ScoreRequest, timeout: float) -> api.ScoreResponse:
        name = request.name or self._names.get(request.model.model_id, "")
        started, loaded = time.monotonic(), self._find(name)
        loaded.manifest.check_ref(request.model)
        limits.check_limit("sentences", len(request.sentences), limits.MAX_SCORED_SENTENCES)
        size = sum(len(each.tokens) or len(each.text) for each in request.sentences)
        limits.check_limit("tokens and characters", size, limits.MAX_SCORED_TOKENS)
        response = api.ScoreResponse()
        encoded = await asyncio.to_thread(_encode, loaded.lm, request.sentences, response)
        scores = await self._queue.run(
            loaded.lm.score_beginnings, list(encoded.values()), len, timeout
        )
        for index, score in zip(encoded, scores, strict=True):
            response.scores[index].log_probability = score
        loaded.latencies.append(time.monotonic() - started)
        return response

    async def predict(self, request: api.PredictRequest, timeout: float) -> api.PredictResponse:
        started, loaded = time.monotonic(), self._find(request.name)
        limits.check_text(request.prefix + request.partial_word)
        limits.check_limit("words asked for", request.top_k, limits.MAX_NBEST_SIZE)
        context = loaded.lm.encode_context(request.prefix)
        question = Question(context, request.partial_word, request.top_k or _DEFAULT_TOP_K)
        # A batch is padded to its longest context.
        [answer] = await self._queue.run(
            loaded.lm.predict, [question], lambda _: PREDICTION_CONTEXT, timeout
        )
        loaded.latencies.append(time.monotonic() - started)
        return api.PredictResponse(
            predictions=[api.Prediction(word=word, probability=p) for word, p in answer.words],
            end_probability=answer.end_probability,
        )

    async def evaluate(
        self, requests: AsyncIterable[api.EvaluateRequest], timeout: float
    ) -> AsyncIterator[api.EvaluateResponse]:
        """`timeout` bounds each step; gRPC itself ends the stream at its deadline."""
        meter = None
        async for request in requests:
            meter = meter or PerplexityMeter(self._find(request.name).lm)
            lines = request.lines
            limits.check_limit("characters", sum(map(len, lines)), limits.MAX_BATCH_CHARACTERS)
            for start in range(0, len(lines) or 1, _LINES_AT_ONCE):
                part = lines[start : start + _LINES_AT_ONCE]
                [totals] = await self._queue.run(meter.add_parts, [part], len, timeout)
            yield totals

    async def list_models(
        self, request: api.ListModelsRequest, timeout: float
    ) -> api.ListModelsResponse:
        models = [loaded.describe(name) for name, loaded in self._models.items()]
        return api.ListModelsResponse(models=models)

    async def self_test(self, timeout: float) -> None:
        for name in self._models:
            await self.score(api.ScoreRequest(name=name, sentences=[api.Sentence()]), timeout)

    def _find(self, name: str) -> _Loaded:
        if name and name not in self._models:
            raise InvalidInputError(f"no such language model; choose {', '.join(self._models)}")
        return self._models[name or next(iter(self._models))]


def _encode(
    lm: NeuralLm, sentences: Sequence[api.Sentence], response: api.ScoreResponse
) -> dict[int, list[int]]:
    """Adds each sentence's counts or failure to the response. Returns the good ones by index."""
    encoded = {}
    for index, sentence in enumerate(sentences):
        tokens = sentence.tokens or lm.settings.tokeniser.split(sentence.text)
        try:
            limits.check_limit("tokens in one sentence", len(tokens), limits.MAX_SENTENCE_TOKENS)
        except InvalidInputError as error:
            response.scores.add(status=status_of(error))
            continue
        ids = lm.encode(tokens) + ([] if sentence.unfinished else [SENTENCE_END])
        if ids:
            encoded[index] = ids
        response.scores.add(tokens=len(ids), unknown_tokens=ids.count(UNKNOWN))
    return encoded
