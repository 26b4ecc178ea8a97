"""The one runner of every gRPC service: health, reflection, deadlines, limits and shutdown.

A service is a plain object. For each call `DoThis` in its contract it has a method
`do_this(request, timeout)`, which is also how the embedded mode calls it.
"""

import asyncio
import contextlib
import logging
import re
import signal
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from typing import Any

import grpc
from google.protobuf.descriptor import MethodDescriptor, ServiceDescriptor
from google.protobuf.message_factory import GetMessageClass
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from tilmach_common import limits
from tilmach_common.batches import log_fault
from tilmach_common.errors import TilmachError, UnavailableError

GRACE_SECONDS = 30.0  # how long calls in progress may run after a stop signal

_SERVING = health_pb2.HealthCheckResponse.SERVING
_NOT_SERVING = health_pb2.HealthCheckResponse.NOT_SERVING

Context = grpc.aio.ServicerContext[Any, Any]

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Address:
    host: str
    port: int  # 0 takes any free port

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    def in_use(self) -> UnavailableError:
        return UnavailableError(
            f"cannot listen on {self}: the port is in use, or the host is not this machine"
        )


class Server:
    """Serves one contract. It listens at once, and reports SERVING when the service has loaded."""

    def __init__(
        self,
        contract: ServiceDescriptor,
        address: Address,
        check_key: Callable[[str], None] = lambda _: None,
    ) -> None:
        self._contract, self._check_key = contract, check_key
        self._service: object = None
        self._stopping = asyncio.Event()
        self._health = health.aio.HealthServicer()
        self._grpc = grpc.aio.server(
            # gRPC shares ports by default, and a second server would take half of the calls.
            options=[("grpc.so_reuseport", 0), *limits.MESSAGE_SIZE_OPTIONS],
            maximum_concurrent_rpcs=limits.MAX_CONCURRENT_CALLS,
        )
        handlers = {method.name: self._handler(method) for method in contract.methods}
        self._grpc.add_generic_rpc_handlers(
            [grpc.method_handlers_generic_handler(contract.full_name, handlers)]
        )
        health_pb2_grpc.add_HealthServicer_to_server(self._health, self._grpc)
        reflection.enable_server_reflection(
            [contract.full_name, health.SERVICE_NAME, reflection.SERVICE_NAME], self._grpc
        )
        try:
            self.address = Address(address.host, self._grpc.add_insecure_port(str(address)))
        except RuntimeError:
            raise address.in_use() from None

    @property
    def serving(self) -> bool:
        return self._service is not None and not self._stopping.is_set()

    def stop(self) -> None:
        self._stopping.set()

    def stop_on_signals(self) -> None:
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, self.stop)

    async def run(
        self, load: Callable[[], Awaitable[object]], on_ready: Callable[[], object]
    ) -> None:
        """Serves until `stop`, then lets the calls in progress finish."""
        await self._set_health(_NOT_SERVING)
        await self._grpc.start()
        stopping = asyncio.create_task(self._stopping.wait())
        loading = asyncio.ensure_future(load())
        try:
            await asyncio.wait((stopping, loading), return_when=asyncio.FIRST_COMPLETED)
            if not stopping.done():
                self._service = loading.result()
                await self._set_health(_SERVING)
                on_ready()
                await stopping
        finally:
            stopping.cancel()
            loading.cancel()
            await self._health.enter_graceful_shutdown()
            await self._grpc.stop(GRACE_SECONDS)

    async def _set_health(self, status: int) -> None:
        for name in (health.OVERALL_HEALTH, self._contract.full_name):
            await self._health.set(name, status)

    def _handler(self, method: MethodDescriptor) -> "grpc.RpcMethodHandler[Any, Any]":
        name = re.sub(r"(?<=.)(?=[A-Z])", "_", method.name).lower()

        async def unary(request: object, context: Context) -> object:
            async with self._call(context) as timeout:
                return await getattr(self._service, name)(request, timeout)

        async def stream(requests: object, context: Context) -> AsyncIterator[object]:
            async with self._call(context) as timeout:
                async for response in getattr(self._service, name)(requests, timeout):
                    yield response

        parse = GetMessageClass(method.input_type).FromString
        write = GetMessageClass(method.output_type).SerializeToString
        if method.server_streaming:
            return grpc.stream_stream_rpc_method_handler(stream, parse, write)
        return grpc.unary_unary_rpc_method_handler(unary, parse, write)

    @contextlib.asynccontextmanager
    async def _call(self, context: Context) -> AsyncIterator[float]:
        """Yields the seconds that the call may take, and turns errors into statuses."""
        try:
            metadata = dict(tuple(context.invocation_metadata() or ()))
            self._check_key(str(metadata.get("authorization", "")).removeprefix("Bearer "))
            if self._service is None:
                raise UnavailableError("the service is still loading its model")
            remaining = context.time_remaining()
            yield limits.DEFAULT_TIMEOUT_SECONDS if remaining is None else remaining
        except TilmachError as error:
            await context.abort(grpc.StatusCode[error.code], str(error))
        except Exception as error:
            if context.done():  # the client has gone, so there is no one to tell
                return
            log_fault(error)
            await context.abort(grpc.StatusCode.INTERNAL, f"internal error: {type(error).__name__}")
