"""The recognizer, reached over gRPC. A stream is not made again if it fails."""

import asyncio
import contextlib
from collections.abc import AsyncIterable, AsyncIterator, Iterator
from typing import Any

from tilmach_common.rpc.channels import calling
from tilmach_common.rpc.observability.calls import onward_headers
from tilmach_common.rpc.streams import check_file_size
from tilmach_common.v1 import recognizer_pb2 as api
from tilmach_common.v1.recognizer_pb2_grpc import RecognizerStub
from tilmach_gateway.backends.replicas import Replicas


class RemoteRecognizer(Replicas):
    """It writes and reads in one task, so that a fault in the requests reaches their sender."""

    async def recognize(
        self, requests: AsyncIterable[api.RecognizeRequest], timeout: float
    ) -> AsyncIterator[api.RecognizeResponse]:
        with self._stream(RecognizerStub(self.channel).Recognize) as call:
            size = 0
            async for request in requests:
                check_file_size(size := size + len(request.data))
                if not await _write(call, request):
                    break
            await call.done_writing()
            while response := await call.read():
                yield response

    async def dictate(
        self, requests: AsyncIterable[api.DictateRequest], timeout: float
    ) -> AsyncIterator[api.DictateResponse]:
        with self._stream(RecognizerStub(self.channel).Dictate) as call:
            async for request in requests:
                await _write(call, request)
                if response := await call.read():
                    yield response
            await call.done_writing()
            while response := await call.read():
                yield response

    @contextlib.contextmanager
    def _stream(self, method: Any) -> Iterator[Any]:
        call = method(metadata=onward_headers())
        try:
            with calling(self.name):
                yield call
        finally:
            call.cancel()


async def _write(call: Any, request: object) -> bool:
    """False if the call has ended. Reading from it then raises the reason."""
    try:
        await call.write(request)
    except asyncio.InvalidStateError:
        return False
    return True
