"""The gateway's HTTP side."""

import asyncio
import contextlib
import socket
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator

import uvicorn
from fastapi import FastAPI
from fastapi.responses import JSONResponse

from tilmach_common.server import Address
from tilmach_gateway.backends import SEGMENTER, decoder_name


def create_app(
    serving: Callable[[], bool], service_health: Callable[[], Awaitable[dict[str, bool]]]
) -> FastAPI:
    # FastAPI's documentation pages load scripts from other sites.
    app = FastAPI(title="Tilmach", docs_url=None, redoc_url=None)

    @app.get("/health")
    async def health() -> JSONResponse:
        """200 if the gateway can translate, even without some services, and 503 if it cannot."""
        services = await service_health()
        decoders = [up for name, up in services.items() if name.startswith(decoder_name(""))]
        if not (serving() and services[SEGMENTER] and any(decoders)):
            return JSONResponse({"status": "unavailable", "services": services}, 503)
        status = "ok" if all(services.values()) else "degraded"
        return JSONResponse({"status": status, "services": services})

    return app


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
        app, log_level="warning", access_log=False, lifespan="off", timeout_graceful_shutdown=5
    )
    server = _Uvicorn(config)
    task = asyncio.create_task(server.serve([listener]))
    try:
        yield Address(address.host, listener.getsockname()[1])
    finally:
        server.should_exit = True
        await task
