"""Sends the same requests to a gateway by gRPC or HTTP, and names each result by its gRPC code."""

import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence

import grpc
import httpx

from cluster import Replica
from tilmach_common.v1.common_pb2 import ModelRef
from tilmach_common.v1.translator_pb2 import TranslateOptions, TranslateRequest
from tilmach_common.v1.translator_pb2_grpc import TranslatorStub

OK, REFUSED, DEGRADED = "OK", "RESOURCE_EXHAUSTED", "degraded"

Send = Callable[[Sequence[str], float | None], Awaitable[str]]  # takes texts and a timeout
Caller = Callable[[Replica, ModelRef], contextlib.AbstractAsyncContextManager[Send]]


@contextlib.asynccontextmanager
async def by_grpc(gateway: Replica, model: ModelRef) -> AsyncIterator[Send]:
    async def send(texts: Sequence[str], timeout: float | None) -> str:
        options = TranslateOptions(ignore_memory=True)
        request = TranslateRequest(model=model, texts=texts, options=options)
        try:
            reply = await stub.Translate(request, timeout=timeout)
        except grpc.RpcError as error:
            return error.code().name
        return DEGRADED if any(each.missing_services for each in reply.translations) else OK

    async with grpc.aio.insecure_channel(gateway.addresses["grpc"]) as channel:
        stub = TranslatorStub(channel)
        yield send


@contextlib.asynccontextmanager
async def by_http(gateway: Replica, model: ModelRef) -> AsyncIterator[Send]:
    # One for each connection: a pool of many is too slow to offer the load.
    idle: list[httpx.AsyncClient] = []

    async def send(texts: Sequence[str], timeout: float | None) -> str:
        client = idle.pop() if idle else httpx.AsyncClient(verify=unused_tls, trust_env=False)
        ask = {"q": texts, "source": model.source_language, "target": model.target_language}
        try:
            reply = await client.post(address, json=ask, timeout=timeout)
        except httpx.HTTPError as error:
            return type(error).__name__
        finally:
            idle.append(client)
        if reply.is_error:
            return REFUSED if reply.status_code == 429 else reply.reason_phrase
        return DEGRADED if any(each["missingServices"] for each in reply.json()["details"]) else OK

    address = f"http://{gateway.addresses['http']}/translate"
    unused_tls = httpx.create_ssl_context()
    try:
        yield send
    finally:
        for client in idle:
            await client.aclose()
