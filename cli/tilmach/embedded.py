"""The gateway's pipeline over the services' own classes, with no network between them."""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from google.protobuf.message import Message

from tilmach.engines import open_language_models, open_system
from tilmach_combiner.service import CombinerService
from tilmach_common.evidence.corpus import TrainedExamples
from tilmach_common.limits import DEFAULT_TIMEOUT_SECONDS
from tilmach_common.model.content import Negations
from tilmach_common.model.manifest import LM, Manifest
from tilmach_common.model.stored_memory import load_entries
from tilmach_common.rpc.handlers import handler_name
from tilmach_gateway.api.correction_service import CorrectionService
from tilmach_gateway.api.service import TranslatorService
from tilmach_gateway.backends.protocols import Backends
from tilmach_gateway.memory.corrections import Corrections, State
from tilmach_gateway.memory.state import find_state
from tilmach_gateway.translate.translator import PairTranslator
from tilmach_recognizer.service import RecognizerService
from tilmach_segmenter.service import SegmenterService

T = TypeVar("T")


def embedded_backends(model: Path) -> Backends:
    manifest = Manifest.load(model)
    # Most of their time goes to checksums, which need no interpreter lock.
    with ThreadPoolExecutor(1) as helper:
        systems = manifest.systems.items()
        decoders = helper.submit(lambda: {name: open_system(model, s) for name, s in systems})
        segmenter, combiner = SegmenterService(model), CombinerService(model)
    lm = open_language_models({LM: model}) if manifest.files(LM) else None
    recognizer = RecognizerService(model, is_lazy=True)
    return Backends(segmenter, decoders.result(), combiner, lm, recognizer=recognizer)


def embedded_service(model: Path, state: State | None) -> TranslatorService:
    manifest = Manifest.load(model)
    with ThreadPoolExecutor(1) as helper:
        examples = helper.submit(TrainedExamples.of_model, model)  # native code indexes them
        pair = PairTranslator(
            manifest,
            embedded_backends(model),
            folder=model,
            entries=load_entries(model),
            examples=examples.result(),
            negation=Negations.of_model(model).target,
            corrections=Corrections(find_state(model, state)),
        )
    return TranslatorService([pair])


class EmbeddedTransport:
    """Answers the client's calls in this process."""

    def __init__(self, service: CorrectionService) -> None:
        self._service = service
        # A loop on its own thread works from any caller, a notebook's running loop included.
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def call(self, method: str, request: Message, timeout: float) -> Any:
        return self._wait(getattr(self._service, handler_name(method))(request, timeout))

    def stream(self, method: str, requests: Iterator[Message]) -> Iterator[Any]:
        async def sent() -> AsyncIterator[Message]:
            while (request := await _in_daemon(partial(next, requests, None))) is not None:
                yield request

        async def following() -> Any:
            return await anext(responses, None)

        responses = getattr(self._service, handler_name(method))(sent(), DEFAULT_TIMEOUT_SECONDS)
        try:
            while (response := self._wait(following())) is not None:
                yield response
        except GeneratorExit:
            if not self._loop.is_closed():
                self._wait(responses.aclose())
            raise

    def close(self) -> None:
        if not self._loop.is_closed():
            self._wait(_drain())
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()
            self._service.close()

    def _wait(self, call: Coroutine[Any, Any, T]) -> T:
        future = asyncio.run_coroutine_threadsafe(call, self._loop)
        try:
            return future.result()
        finally:
            future.cancel()  # after Ctrl-C


async def _in_daemon(work: Callable[[], T]) -> T:
    """Waiting for a microphone must hold up neither the loop nor the program's exit."""
    result: Future[T] = Future()

    def run() -> None:
        if result.set_running_or_notify_cancel():
            try:
                result.set_result(work())
            except Exception as error:
                result.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(result)


async def _drain() -> None:
    await asyncio.gather(*asyncio.all_tasks() - {asyncio.current_task()}, return_exceptions=True)
