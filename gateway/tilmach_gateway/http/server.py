"""Runs an HTTP app beside the gRPC server."""

import asyncio
import contextlib
import socket
from collections.abc import AsyncIterator, Iterator

import uvicorn
from fastapi import FastAPI

from tilmach_common.server import Address


class _Uvicorn(uvicorn.Server):
    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # the gRPC server handles them, and stops this one after its own calls end


@contextlib.asynccontextmanager
async def serve_http(app: FastAPI, address: Address) -> AsyncIterator[Address]:
    """Serves the app in the running event loop, and yields the address that it got."""
    family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
    try:
        listener = socket.create_server((address.host, address.port), family=family)
    except OSError:
        raise address.in_use() from None
    config = uvicorn.Config(
        app,
        log_level="warning",
        proxy_headers=False,
        access_log=False,
        lifespan="off",
        timeout_graceful_shutdown=5,
    )
    server = _Uvicorn(config)
    task = asyncio.create_task(server.serve([listener]))
    try:
        yield Address(address.host, listener.getsockname()[1])
    finally:
        server.should_exit = True
        await task
