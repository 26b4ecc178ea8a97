"""Calls to one service, spread over its replicas and made again if one fails."""

import asyncio
import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import grpc
from grpc_health.v1 import health_pb2, health_pb2_grpc

from tilmach_common.errors import DeadlineError, UnavailableError
from tilmach_common.rpc.channels import Target, calling
from tilmach_common.rpc.observability.calls import onward_headers
from tilmach_common.rpc.observability.tracing import TRACING

Reply = TypeVar("Reply")
Method = Callable[[grpc.aio.Channel], "grpc.aio.UnaryUnaryMultiCallable[Any, Reply]"]

_HEALTH_SECONDS = 2.0
_ATTEMPTS = 3  # ours; within each, gRPC retries a call that got no byte of a reply
_PAUSE_SECONDS = 0.05
REDIAL_SECONDS = 3.0
_TIME_TO_REPLY = 0.1  # seconds, so that a caller learns what was missing before its deadline

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Dialling:
    """How the gateway calls every service."""

    credentials: grpc.ChannelCredentials | None
    # Pings find a frozen process. This limit finds one that answers pings and no calls.
    attempt_seconds: float

    def channel(self, target: Target, health_name: str | None) -> grpc.aio.Channel:
        options = target.options(health_name)
        if self.credentials:
            return grpc.aio.secure_channel(target.uri, self.credentials, options)
        return grpc.aio.insecure_channel(target.uri, options)


class Replicas:
    """A channel to all replicas of one service."""

    def __init__(self, name: str, address: str, health_name: str, dialling: Dialling) -> None:
        self.name, self._target = name, Target.parse(address)
        self._health_name, self._dialling = health_name, dialling
        self.channel = dialling.channel(self._target, health_name)
        self._answering = True
        self._redialling = asyncio.create_task(self._redial_when_down())

    async def close(self) -> None:
        self._redialling.cancel()
        await self.channel.close()

    async def is_serving(self) -> bool:
        return await self._health(self.channel) is None

    async def trouble(self) -> str:
        """Why no replica is used. The balanced channel would not reach one to ask it."""
        async with self._dialling.channel(self._target, None) as direct:
            return await self._health(direct) or "it has just come up"

    async def call(
        self,
        method: "Method[Reply]",
        request: object,
        timeout: float,
        essential: bool = False,
    ) -> Reply:
        """A call to an `essential` service is made again until the deadline."""
        end, limit, attempts = time.monotonic() + timeout, self._dialling.attempt_seconds, 0
        while True:
            attempts += 1
            last_chance = end - time.monotonic() <= limit
            try:
                reply = await self._attempt(method, request, min(limit, end - time.monotonic()))
            except DeadlineError:
                if last_chance:
                    raise
                failure = UnavailableError(f"{self.name} gave no answer in {limit:g} seconds")
                limit *= 2  # it may only be slow
            except UnavailableError as error:
                failure = error
            else:
                self._note(None)
                return reply
            out_of_time = end - time.monotonic() < _PAUSE_SECONDS + _TIME_TO_REPLY
            hopeless = attempts >= _ATTEMPTS or self._is_down()
            if hopeless or out_of_time:
                self._note(failure)
                if out_of_time or not essential:
                    raise failure
            await asyncio.sleep(_PAUSE_SECONDS)

    async def _attempt(self, method: "Method[Reply]", request: object, limit: float) -> Reply:
        if self._is_down():  # gRPC would spend its retries, and every reply would wait for them
            raise UnavailableError(f"{self.name} is unavailable: no replica is serving this model")
        with TRACING.span(self.name), calling(self.name):
            return await method(self.channel)(request, timeout=limit, metadata=onward_headers())

    async def _redial_when_down(self) -> None:
        """The name of a service with no replica is not found, and gRPC then waits up to two
        minutes before it looks again. A new channel looks at once."""
        while True:
            await asyncio.sleep(REDIAL_SECONDS)
            if self._is_down():
                spare = self._dialling.channel(self._target, self._health_name)
                try:
                    if await self._health(spare) is None and self._is_down():
                        self.channel, spare = spare, self.channel
                finally:
                    await spare.close()

    def _is_down(self) -> bool:
        return self.channel.get_state() == grpc.ChannelConnectivity.TRANSIENT_FAILURE

    def _note(self, failure: UnavailableError | None) -> None:
        """Logs each change, and not each call of an outage."""
        if self._answering != (failure is None):
            self._answering = failure is None
            logger.warning("%s", failure or f"{self.name} answers again")

    async def _health(self, channel: grpc.aio.Channel) -> str | None:
        check = health_pb2_grpc.HealthStub(channel).Check  # type: ignore[attr-defined]
        request = health_pb2.HealthCheckRequest(service=self._health_name)
        try:
            reply = await check(request, timeout=_HEALTH_SECONDS)
        except grpc.RpcError as error:
            if error.code() == grpc.StatusCode.NOT_FOUND:
                return "it has another model, is another service, or is an older Tilmach"
            return error.details() or error.code().name
        serving = reply.status == health_pb2.HealthCheckResponse.SERVING
        return None if serving else "it is loading, stuck, failing or stopping"
