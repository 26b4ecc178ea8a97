"""The Decoder contract, for a pretrained network and for a chat server."""

import asyncio
import math
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from tilmach_common.codec.target_codec import target_language
from tilmach_common.errors import DeadlineError, UnavailableError, UnsupportedError
from tilmach_common.evidence.corpus import TrainedExamples
from tilmach_common.model.manifest import Manifest
from tilmach_common.model.system import CHAT, PRETRAINED
from tilmach_common.rpc.batch_decoder import BatchDecoder
from tilmach_common.rpc.batches import core_count, workers
from tilmach_common.rpc.nbest import all_texts
from tilmach_common.text.languages import get_language
from tilmach_common.v1 import decoder_pb2 as api
from tilmach_common.v1.common_pb2 import NBestList
from tilmach_pretrained import settings
from tilmach_pretrained.source import Source
from tilmach_pretrained.voter import Generator, OutsideVoter

Item = TypeVar("Item")
Result = TypeVar("Result")

BATCH_SENTENCES = 64  # a cancelled call stops when its batch ends
_LEAST_BATCH = 8  # that is worth a core of its own
CHAT_CALLS = 8  # at once


class _OutsideService(BatchDecoder):
    def _open(self, model: Path, generator: Generator) -> None:
        languages = get_language(self._manifest.source_language), target_language(model)
        examples = TrainedExamples.of_model(model)
        self._voter = OutsideVoter(self._system.name, generator, languages, examples)

    def _check(self, sentence: api.SourceSentence) -> None:
        super()._check(sentence)
        Source.check(sentence)


class PretrainedService(_OutsideService):
    """Answers the calls of decoder.proto with a model's pretrained network."""

    def __init__(self, model: Path, system: str) -> None:
        from tilmach_pretrained.learning_network import LearningNetwork  # a chat needs none of it
        from tilmach_pretrained.network import Network

        manifest = Manifest.load(model, settings.NETWORK_FOLDER, settings.SEARCH_FOLDER)
        super().__init__(manifest, manifest.system(system, PRETRAINED))
        search = settings.SearchSettings.load(model / settings.SEARCH_FOLDER)
        self._network = Network(model / settings.NETWORK_FOLDER, search)
        self._target = get_language(manifest.target_language)
        self._open(model, LearningNetwork(self._network, self._target))

    async def _translate(
        self, sentences: Sequence[api.SourceSentence], request: api.DecodeRequest, timeout: float
    ) -> list[NBestList]:
        def translate(batch: Sequence[api.SourceSentence]) -> list[NBestList]:
            return self._voter.translate(batch, request.nbest_size or 1)

        # Sentences of about one length end together.
        order = sorted(range(len(sentences)), key=lambda index: len(sentences[index].text))
        ordered = [sentences[index] for index in order]
        size = min(BATCH_SENTENCES, max(_LEAST_BATCH, math.ceil(len(ordered) / core_count())))
        lists = await _in_batches(translate, ordered, size, workers(), timeout)
        return [nbest for _, nbest in sorted(zip(order, lists, strict=True), key=lambda x: x[0])]

    async def _score(
        self, sentences: Sequence[api.SentenceTranslations], timeout: float
    ) -> list[list[float]]:
        def score(batch: Sequence[api.SentenceTranslations]) -> list[list[float]]:
            return [
                self._network.score(each.source.text, all_texts(each.nbest, self._target))
                for each in batch
            ]

        return await _in_batches(score, sentences, 1, workers(), timeout)


class ChatService(_OutsideService):
    """Answers the calls of decoder.proto by asking a chat server."""

    def __init__(self, model: Path, system: str) -> None:
        from tilmach_pretrained.chat import Chat, allowed

        manifest = Manifest.load(model, settings.CHAT_FOLDER)
        super().__init__(manifest, manifest.system(system, CHAT))
        chat = allowed(settings.ChatSettings.load(model / settings.CHAT_FOLDER))
        self._open(model, Chat(chat, manifest.source_language, manifest.target_language))
        self._calls = ThreadPoolExecutor(CHAT_CALLS, "chat")

    async def self_test(self, timeout: float) -> None:
        """The server is not asked, since restarting this service would not mend it."""
        await self.decode(api.DecodeRequest(sentences=[api.SourceSentence()]), timeout)

    async def _translate(
        self, sentences: Sequence[api.SourceSentence], request: api.DecodeRequest, timeout: float
    ) -> list[NBestList]:
        def translate(batch: Sequence[api.SourceSentence]) -> list[NBestList]:
            try:
                return self._voter.translate(batch, 1)
            except UnavailableError as error:
                failures.append(error)
                return [NBestList()]

        failures: list[UnavailableError] = []
        lists = await _in_batches(translate, sentences, 1, self._calls, timeout)
        if failures and len(failures) == len(sentences):
            raise failures[0]
        return lists

    async def _score(
        self, sentences: Sequence[api.SentenceTranslations], timeout: float
    ) -> list[list[float]]:
        raise UnsupportedError("a chat server cannot score given translations")


async def _in_batches(
    work: Callable[[Sequence[Item]], list[Result]],
    items: Sequence[Item],
    size: int,
    threads: Executor,
    timeout: float,
) -> list[Result]:
    jobs = [
        threads.submit(work, items[start : start + size]) for start in range(0, len(items), size)
    ]
    try:
        parts = await asyncio.wait_for(asyncio.gather(*map(asyncio.wrap_future, jobs)), timeout)
    except TimeoutError:
        raise DeadlineError("the deadline passed") from None
    finally:
        for job in jobs:
            job.cancel()
    return [result for part in parts for result in part]
