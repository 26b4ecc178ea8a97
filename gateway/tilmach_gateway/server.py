"""Runs the gateway: gRPC and HTTP in front of remote services."""

import asyncio
import contextlib
import logging
from collections.abc import Callable

from tilmach_common.manifest import LM, Manifest
from tilmach_common.server import Address, Server
from tilmach_gateway.http import create_app, serve_http
from tilmach_gateway.remote import RemoteServices
from tilmach_gateway.service import TranslatorService

_POLL_SECONDS = 0.1
_POLLS_PER_REPORT = 100

logger = logging.getLogger(__name__)


async def run_gateway(
    server: Server,
    http: Address,
    manifest: Manifest,
    services: RemoteServices,
    on_ready: Callable[[Address], object],
) -> None:
    """Reports SERVING once every service but lm does. `on_ready` gets the HTTP address."""

    async def load() -> TranslatorService:
        polls = 0
        while waiting := [
            name for name, up in (await services.health()).items() if not up and name != LM
        ]:
            polls += 1
            if polls % _POLLS_PER_REPORT == 0:
                logger.warning("waiting for %s", ", ".join(waiting))
            await asyncio.sleep(_POLL_SECONDS)
        return TranslatorService(manifest, services.backends)

    app = create_app(lambda: server.serving, services.health)
    async with contextlib.AsyncExitStack() as stack:
        stack.push_async_callback(services.close)
        bound = await stack.enter_async_context(serve_http(app, http))
        await server.run(load, lambda: on_ready(bound))
