"""Runs the gateway: gRPC and HTTP in front of remote services."""

import asyncio
import contextlib
import logging
from collections.abc import Callable

from tilmach_common.manifest import LM
from tilmach_common.server import Address, Server
from tilmach_gateway.http.app import create_app
from tilmach_gateway.http.server import serve_http
from tilmach_gateway.http.site import Site
from tilmach_gateway.service import TranslatorService

_POLL_SECONDS = 0.1
_POLLS_PER_REPORT = 100

logger = logging.getLogger(__name__)


async def run_gateway(
    server: Server, http: Address, site: Site, on_ready: Callable[[Address], object]
) -> None:
    """Reports SERVING once every service but lm does. `on_ready` gets the HTTP address."""

    async def load() -> TranslatorService:
        polls = 0
        while waiting := [
            n for n, up in (await site.services.health()).items() if not up and n != LM
        ]:
            polls += 1
            if polls % _POLLS_PER_REPORT == 0:
                logger.warning("waiting for %s", ", ".join(waiting))
            await asyncio.sleep(_POLL_SECONDS)
        return site.translator

    async with contextlib.AsyncExitStack() as stack:
        stack.push_async_callback(site.services.close)
        bound = await stack.enter_async_context(serve_http(create_app(site), http))
        await server.run(load, lambda: on_ready(bound))
