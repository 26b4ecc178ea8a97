"""Turns a service's methods into gRPC handlers: keys, bounds, deadlines and statuses.

A service is a plain object. For each call `DoThis` in its contract it has a method
`do_this(request, timeout)`, which is also how the embedded mode calls it. If it has
`check_room(timeout)`, that may refuse a call before its request is read, which is much cheaper.
If it has `self_test(timeout)`, that is called after an error, and must raise if the service cannot
work. A stream answers each message once, in order, and may add answers at its end. A method that
the service lists in `uploads` instead answers a whole stream, and itself bounds what it holds.
"""

import asyncio
import contextlib
import re
import traceback
from collections import deque
from collections.abc import AsyncIterator, Callable, Mapping
from dataclasses import dataclass
from typing import Any

import grpc
from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import DecodeError, Message
from google.protobuf.message_factory import GetMessageClass

from tilmach_common import limits
from tilmach_common.errors import InvalidInputError, OverloadedError, TilmachError, UnavailableError
from tilmach_common.rpc import watchdog
from tilmach_common.rpc.observability.calls import REQUEST_ID_HEADER, observed
from tilmach_common.rpc.observability.logs import log_fault

Context = grpc.aio.ServicerContext[Any, Any]

SLOW_READ_SECONDS = 5.0

_NO_RETRY = ("grpc-retry-pushback-ms", "-1")


class Permit:
    """What a caller may ask and see. This one allows everything."""

    def admit(self, request: Message) -> None:
        """Raises if the request is not allowed, and may narrow it."""

    def redact(self, response: Message) -> None:
        """Removes what the caller may not see."""


@dataclass(frozen=True)
class Entry:
    """What a call must pass before any work is done for it."""

    check_key: Callable[[str], Permit] = lambda _: Permit()
    most_calls: int = limits.MAX_CONCURRENT_CALLS
    most_request_bytes: int = limits.MAX_MESSAGE_BYTES
    # A request's size is not known until it is all in memory, so the others wait at their senders.
    most_reads: int = limits.MAX_CONCURRENT_CALLS


class Handlers:
    """Makes the handler of each method, and keeps the counts that all calls share."""

    def __init__(self, entry: Entry) -> None:
        self.service: object = None
        self._entry = entry
        # Counted here, since gRPC's own limit would also refuse the health checks.
        self._calls = self._bytes = 0
        self._readers = asyncio.Semaphore(entry.most_reads)

    def of(self, method: MethodDescriptor) -> "grpc.RpcMethodHandler[Any, Any]":
        name = handler_name(method.name)
        kind = GetMessageClass(method.input_type)

        async def answer(context: Context, permit: Permit, timeout: float) -> Message:
            data = await self._read(context)
            if not isinstance(data, bytes):
                raise InvalidInputError("the call has no request")
            size = self._hold(data)
            try:
                request = _parse(kind, data)
                del data
                permit.admit(request)
                response = await getattr(self.service, name)(request, timeout)
                permit.redact(response)
                return response
            finally:
                self._bytes -= size

        async def unary(_: object, context: Context) -> Message:
            async with self._call(method.name, context) as (permit, timeout):
                return await answer(context, permit, timeout)

        async def stream(
            requests: AsyncIterator[bytes], context: Context
        ) -> AsyncIterator[Message]:
            key, unanswered = _key(_headers(context)), deque[int]()

            async def parsed() -> AsyncIterator[Message]:
                async for data in requests:
                    permit = self._entry.check_key(key)  # or a stream would escape the key's rate
                    unanswered.append(self._hold(data))
                    permit.admit(request := _parse(kind, data))
                    yield request
                    if name in getattr(self.service, "uploads", ()):
                        self._bytes -= unanswered.popleft()

            async with self._call(method.name, context) as (permit, timeout):
                responses = getattr(self.service, name)(parsed(), timeout)
                try:
                    async with contextlib.aclosing(responses):
                        async for response in responses:
                            self._bytes -= unanswered.popleft() if unanswered else 0
                            permit.redact(response)
                            yield response
                finally:
                    self._bytes -= sum(unanswered)

        write = GetMessageClass(method.output_type).SerializeToString
        if method.server_streaming:
            return grpc.stream_stream_rpc_method_handler(stream, response_serializer=write)
        # On the wire a request is a stream of one. As such, a refused one need never be read.
        return grpc.stream_unary_rpc_method_handler(unary, response_serializer=write)

    @contextlib.asynccontextmanager
    async def _call(self, method: str, context: Context) -> AsyncIterator[tuple[Permit, float]]:
        """Yields what the call may do and how long it may take, and turns errors into statuses."""
        headers = _headers(context)
        self._calls += 1
        with observed(method, headers) as call:
            trailers: tuple[tuple[str, str], ...] = ((REQUEST_ID_HEADER, call.id),)
            try:
                permit = self._entry.check_key(_key(headers))
                if self.service is None:
                    raise UnavailableError("the service is still loading its model")
                if self._calls > self._entry.most_calls:
                    raise OverloadedError("the server has too many calls; try again later")
                remaining = context.time_remaining()
                timeout = limits.DEFAULT_TIMEOUT_SECONDS if remaining is None else remaining
                if check_room := getattr(self.service, "check_room", None):
                    check_room(timeout)
                context.set_trailing_metadata(trailers)
                yield permit, timeout
                return
            except TilmachError as error:
                call.code, message = error.code, str(error)
                watchdog.error_seen.set()
                # gRPC keeps the error in a cycle, and its frames would keep the whole request.
                traceback.clear_frames(error.__traceback__)
            except Exception as error:
                if context.done():  # the client has gone, so there is no one to tell
                    call.code = "CANCELLED"
                    return
                log_fault(error)
                watchdog.error_seen.set()
                call.code, message = "INTERNAL", f"internal error: {type(error).__name__}"
            finally:
                self._calls -= 1
        if self.service is not None:  # what it lacked, it has already asked for again
            trailers += (_NO_RETRY,)
        await context.abort(grpc.StatusCode[call.code], message, trailers)

    async def _read(self, context: Context) -> object:
        """A slow sender is refused only if it may be keeping another from being read."""
        loop = asyncio.get_running_loop()
        timer: asyncio.TimerHandle

        def review() -> None:
            nonlocal timer
            if self._readers.locked():
                limit.reschedule(0)
            else:
                timer = loop.call_later(SLOW_READ_SECONDS, review)

        try:
            async with self._readers, asyncio.timeout(None) as limit:
                timer = loop.call_later(SLOW_READ_SECONDS, review)
                try:
                    return await context.read()
                finally:
                    timer.cancel()
        except TimeoutError:
            raise OverloadedError("the server is busy, and the request comes too slowly") from None

    def _hold(self, data: bytes) -> int:
        """Returns the size, to be given back when the request has been answered."""
        if self._bytes + len(data) > limits.MAX_HELD_BYTES:
            raise OverloadedError("the server holds too much text; try again later")
        self._bytes += len(data)
        return len(data)


def handler_name(method: str) -> str:
    """A service answers ListLanguages with its list_languages."""
    return re.sub(r"(?<=.)(?=[A-Z])", "_", method).lower()


def _headers(context: Context) -> dict[str, str]:
    return {key: str(value) for key, value in tuple(context.invocation_metadata() or ())}


def _key(headers: Mapping[str, str]) -> str:
    return headers.get("authorization", "").removeprefix("Bearer ")


def _parse(kind: type[Message], data: bytes) -> Message:
    try:
        return kind.FromString(data)
    except DecodeError:
        raise InvalidInputError(f"the request is not a {kind.DESCRIPTOR.name}") from None
