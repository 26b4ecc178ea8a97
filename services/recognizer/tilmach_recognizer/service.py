"""The calls of recognizer.proto."""

import asyncio
import contextlib
import io
from collections import Counter
from collections.abc import AsyncIterable, AsyncIterator, Iterator
from pathlib import Path

from tilmach_common import limits
from tilmach_common.errors import OverloadedError
from tilmach_common.rpc.batches import core_count
from tilmach_common.rpc.streams import check_file_size, promptly
from tilmach_common.v1 import recognizer_pb2 as api
from tilmach_recognizer.recognizer import Recognizer

CONTRACT = api.DESCRIPTOR.services_by_name["Recognizer"]

_LEAST_PART = 1_024  # bytes that a message counts as, since keeping count costs some
# What may be in progress at once.
_MOST = {"files": 32, "dictations": 64, "bytes": 2 * limits.MAX_RECOGNIZED_BYTES}


class RecognizerService:
    """Files take turns, a page or a piece of sound each. Dictation does not wait for them."""

    uploads = ("recognize",)

    def __init__(self, model: Path, *, is_lazy: bool = False) -> None:
        self._recognizer = Recognizer(model)
        self._turns = asyncio.Semaphore(core_count())
        self._held = Counter[str]()
        if not is_lazy:
            self._recognizer.load()

    async def recognize(
        self, requests: AsyncIterable[api.RecognizeRequest], timeout: float
    ) -> AsyncIterator[api.RecognizeResponse]:
        with contextlib.ExitStack() as stack:
            stack.enter_context(self._holding("files", 1))
            first, file = None, io.BytesIO()
            async for request in promptly(requests):
                first = first or request
                check_file_size(file.tell() + len(request.data))
                if request.data:
                    stack.enter_context(
                        self._holding("bytes", max(_LEAST_PART, file.write(request.data)))
                    )
            first = first or api.RecognizeRequest()
            self._recognizer.manifest.check_ref(first.model)
            file.seek(0)
            responses = self._recognizer.recognize(
                file, first.expected.terms, include_pictures=first.include_pictures
            )
            while response := await self._next(responses):
                yield response

    async def dictate(
        self, requests: AsyncIterable[api.DictateRequest], timeout: float
    ) -> AsyncIterator[api.DictateResponse]:
        with self._holding("dictations", 1):
            microphone = None
            async for request in promptly(requests):
                if not microphone:
                    self._recognizer.manifest.check_ref(request.model)
                    microphone = await asyncio.to_thread(
                        self._recognizer.microphone, request.sample_rate, request.expected.terms
                    )
                yield await asyncio.to_thread(microphone.hear, request.audio)
            if microphone and (last := await asyncio.to_thread(microphone.close)).cues:
                yield last

    async def _next(
        self, responses: Iterator[api.RecognizeResponse]
    ) -> api.RecognizeResponse | None:
        await self._turns.acquire()
        work = asyncio.ensure_future(asyncio.to_thread(next, responses, None))
        # A thread cannot be cancelled, so it keeps its turn even if its caller has gone.
        work.add_done_callback(self._end_turn)
        return await asyncio.shield(work)

    def _end_turn(self, work: "asyncio.Future[api.RecognizeResponse | None]") -> None:
        self._turns.release()
        if not work.cancelled():
            work.exception()  # or asyncio would log it, if nobody waits

    @contextlib.contextmanager
    def _holding(self, kind: str, amount: int) -> Iterator[None]:
        if self._held[kind] + amount > _MOST[kind]:
            raise OverloadedError(f"the recognizer has too many {kind}; try again later")
        self._held[kind] += amount
        try:
            yield
        finally:
            self._held[kind] -= amount
