"""Runs an HTTP app beside the gRPC server."""

import asyncio
import contextlib
import socket
from collections.abc import AsyncIterator, Iterator

import uvicorn
from fastapi import FastAPI

from tilmach_common.rpc.address import Address
from tilmach_common.rpc.server import GRACE_SECONDS
from tilmach_common.rpc.tls import Certificates


class _Uvicorn(uvicorn.Server):
    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # this server stops with the gRPC one


@contextlib.asynccontextmanager
async def serve_http(
    app: FastAPI, address: Address, certificates: Certificates | None, closing: asyncio.Event
) -> AsyncIterator[Address]:
    """Serves the app in the running loop until `closing`, and yields the address that it got."""
    family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
    try:
        listener = socket.create_server((address.host, address.port), family=family)
    except OSError:
        raise address.in_use() from None
    # Or a reply's body would wait 40 ms for its head to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    config = uvicorn.Config(
        app,
        http="h11",  # httptools would be taken if installed, and then headers have no limit
        log_config=None,
        log_level="warning",
        proxy_headers=False,
        access_log=False,
        lifespan="off",
        timeout_graceful_shutdown=int(GRACE_SECONDS),
        ssl_certfile=certificates.chain if certificates else None,
        ssl_keyfile=certificates.key if certificates else None,
    )
    server = _Uvicorn(config)

    async def close() -> None:
        await closing.wait()
        server.should_exit = True

    tasks = asyncio.gather(server.serve([listener]), close())
    try:
        yield Address(address.host, listener.getsockname()[1])
    finally:
        closing.set()
        await tasks
