"""Runs the gateway: gRPC and HTTP in front of remote services."""

import asyncio
import contextlib
import logging
import time
from collections.abc import Callable

from tilmach_common.rpc.address import Address
from tilmach_common.rpc.server import Server
from tilmach_common.rpc.tls import Certificates
from tilmach_gateway.api.http.app import create_app
from tilmach_gateway.api.http.server import serve_http
from tilmach_gateway.api.http.site import Site
from tilmach_gateway.api.service import TranslatorService
from tilmach_gateway.backends.remote import RemoteLm, RemoteServices
from tilmach_gateway.backends.remote_recognizer import RemoteRecognizer
from tilmach_gateway.backends.replicas import Replicas

_POLL_SECONDS, _REPORT_SECONDS = 0.1, 10.0
_PATIENCE_SECONDS = 60.0  # a gateway that restarts while a decoder is down must not stay away

logger = logging.getLogger(__name__)


async def run_gateway(
    server: Server,
    http: Address,
    certificates: Certificates | None,
    site: Site,
    on_ready: Callable[[Address], object],
) -> None:
    """`on_ready` gets the HTTP address."""

    async def load() -> TranslatorService:
        await _wait_for(site.services)
        return site.translator

    async with contextlib.AsyncExitStack() as stack:
        stack.push_async_callback(lambda: site.services.close())  # noqa: PLW0108 (the last set's)
        serving = serve_http(create_app(site), http, certificates, server.closing)
        bound = await stack.enter_async_context(serving)
        await server.run(load, lambda: on_ready(bound))


def _is_optional(service: Replicas) -> bool:
    return isinstance(service, RemoteLm | RemoteRecognizer)


async def _wait_for(services: RemoteServices) -> None:
    """Until all but the optional services are up or, after a while, enough to translate."""
    began = reported = time.monotonic()
    while True:
        health = await services.health()
        absent = [each for each in services.all if not health[each.name] and not _is_optional(each)]
        late = time.monotonic() > began + _PATIENCE_SECONDS
        if not absent or (late and services.can_translate(health)):
            return
        if time.monotonic() > reported + _REPORT_SECONDS:
            reported = time.monotonic()
            for each in absent:
                logger.warning("waiting for %s: %s", each.name, await each.trouble())
        await asyncio.sleep(_POLL_SECONDS)
