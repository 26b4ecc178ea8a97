"""The one runner of every gRPC service: ports, TLS, health, reflection and shutdown."""

import asyncio
import gc
import logging
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field

import grpc
from google.protobuf.descriptor import ServiceDescriptor
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from tilmach_common import limits
from tilmach_common.errors import DeadlineError
from tilmach_common.rpc import watchdog
from tilmach_common.rpc.address import Address
from tilmach_common.rpc.handlers import Entry, Handlers
from tilmach_common.rpc.tls import Certificates

GRACE_SECONDS = 30.0  # how long calls in progress may run after a stop signal

_DRAIN_SECONDS = 0.2  # for callers to hear of NOT_SERVING, and for calls on their way to arrive
_WATCH_SECONDS = 1.0
_SELF_TEST_SECONDS = 5.0
_SERVING = health_pb2.HealthCheckResponse.SERVING
_NOT_SERVING = health_pb2.HealthCheckResponse.NOT_SERVING
_OPTIONS = (
    ("grpc.so_reuseport", 0),  # or a second server on the port would take half of the calls
    ("grpc.max_send_message_length", limits.MAX_MESSAGE_BYTES),
    ("grpc.keepalive_permit_without_calls", 1),
    ("grpc.http2.max_ping_strikes", 0),  # callers may ping as often as they like
    ("grpc.http2.bdp_probe", 0),  # its wide windows let in whole requests that are not being read
    # gRPC would cancel these unseen. They are let through to be counted and refused properly.
    ("grpc.server.max_pending_requests", 4 * limits.MAX_CONCURRENT_CALLS),
    ("grpc.server.max_pending_requests_hard_limit", 8 * limits.MAX_CONCURRENT_CALLS),
)

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class ServerSettings:
    """Where a server listens, and whom it lets in."""

    address: Address
    certificates: Certificates | None = None
    health_port: int | None = None  # a second port, with nothing but health and never with TLS
    # Besides the contract's. A caller that asks for one gets only replicas of the right model.
    health_names: Sequence[str] = ()
    # A caller looks a name up again only when a connection ends, and so finds new replicas.
    connection_seconds: int = 10
    entry: Entry = field(default_factory=Entry)


class Server:
    """Serves contracts. It listens at once, and reports SERVING when the service has loaded."""

    def __init__(self, contracts: Sequence[ServiceDescriptor], settings: ServerSettings) -> None:
        self.started = asyncio.Event()  # set when it has loaded, or never will
        self.closing = asyncio.Event()  # set when it takes no more calls
        self._stopping = asyncio.Event()
        self._handlers = Handlers(settings.entry)
        self._health = health.aio.HealthServicer()
        names = [contract.full_name for contract in contracts]
        self._health_names = (health.OVERALL_HEALTH, *names, *settings.health_names)
        self._servers: list[grpc.aio.Server] = []
        main, address = self._listen(settings, settings.address, settings.certificates)
        self.addresses = {"grpc": address}
        if settings.health_port is not None:
            plain = Address(address.host, settings.health_port)
            self.addresses["health"] = self._listen(settings, plain, None)[1]
        for contract in contracts:
            handlers = {method.name: self._handlers.of(method) for method in contract.methods}
            main.add_generic_rpc_handlers(
                [grpc.method_handlers_generic_handler(contract.full_name, handlers)]
            )
        reflection.enable_server_reflection(
            [*names, health.SERVICE_NAME, reflection.SERVICE_NAME], main
        )

    @property
    def loaded(self) -> bool:
        return self._handlers.service is not None

    @property
    def serving(self) -> bool:
        return self.loaded and not self._stopping.is_set()

    def stop(self) -> None:
        self._stopping.set()

    async def run(
        self, load: Callable[[], Awaitable[object]], on_ready: Callable[[], object]
    ) -> None:
        """Serves until `stop`, then lets the calls in progress finish."""
        await self._set_health(_NOT_SERVING)
        for server in self._servers:
            await server.start()
        stopping = asyncio.create_task(self._stopping.wait())
        loading = asyncio.ensure_future(load())
        try:
            await asyncio.wait((stopping, loading), return_when=asyncio.FIRST_COMPLETED)
            if not stopping.done():
                self._handlers.service = loading.result()
                gc.freeze()  # or each full collection would walk the whole model
                await self._set_health(_SERVING)
                self.started.set()
                on_ready()
                await self._watch_service(stopping)
        finally:
            self.started.set()
            stopping.cancel()
            loading.cancel()
            await self._health.enter_graceful_shutdown()
            if self.loaded:
                await asyncio.sleep(_DRAIN_SECONDS)
            self.closing.set()
            main, *others = self._servers
            await main.stop(GRACE_SECONDS)
            await asyncio.gather(*(server.stop(None) for server in others))

    async def _watch_service(self, until: asyncio.Task[bool]) -> None:
        """Reports NOT_SERVING for as long as the service cannot work."""
        trouble = None
        while not until.done():
            if (found := await self._find_trouble()) != trouble:
                trouble = found
                logger.warning("%s", trouble or "the service works again")
                await self._set_health(_NOT_SERVING if trouble else _SERVING)
            await asyncio.wait([until], timeout=_WATCH_SECONDS)

    async def _find_trouble(self) -> str | None:
        if watchdog.is_stuck():
            return "a worker is stuck"
        self_test = getattr(self._handlers.service, "self_test", None)
        if self_test and watchdog.error_seen.is_set():
            watchdog.error_seen.clear()
            try:
                await self_test(_SELF_TEST_SECONDS)
            except DeadlineError:
                return None  # it is only busy
            except Exception as error:
                watchdog.error_seen.set()
                return f"the service fails its self-test: {type(error).__name__}"
        return None

    def _listen(
        self, settings: ServerSettings, address: Address, certificates: Certificates | None
    ) -> tuple[grpc.aio.Server, Address]:
        own = (
            ("grpc.max_receive_message_length", settings.entry.most_request_bytes),
            ("grpc.max_connection_age_ms", 1000 * settings.connection_seconds),
        )
        server = grpc.aio.server(options=_OPTIONS + own)
        health_pb2_grpc.add_HealthServicer_to_server(self._health, server)
        try:
            if certificates:
                port = server.add_secure_port(str(address), certificates.for_server())
            else:
                port = server.add_insecure_port(str(address))
        except RuntimeError:
            raise address.in_use() from None
        self._servers.append(server)
        return server, Address(address.host, port)

    async def _set_health(self, status: int) -> None:
        for name in self._health_names:
            await self._health.set(name, status)
