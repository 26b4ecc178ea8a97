"""One service in this process."""

import asyncio
import os
import signal
import sys
from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path

import uvloop
from google.protobuf.descriptor import ServiceDescriptor

from tilmach.serving.options import ServiceOptions
from tilmach_common.console import say
from tilmach_common.errors import UnavailableError
from tilmach_common.model.manifest import Manifest
from tilmach_common.rpc.address import Address
from tilmach_common.rpc.batches import core_count
from tilmach_common.rpc.handlers import Entry
from tilmach_common.rpc.observability import metrics
from tilmach_common.rpc.observability.logs import start_logging
from tilmach_common.rpc.observability.tracing import TRACING
from tilmach_common.rpc.server import Server, ServerSettings
from tilmach_common.rpc.tls import Certificates

# Set by the supervisor, which holds the other end of our standard input for as long as it lives.
SUPERVISED = "TILMACH_SUPERVISED"

_NICENESS = 10


def announce(**addresses: object) -> None:
    """Prints the one line that says that a server is ready, and where."""
    print("ready", *(f"{name}={address}" for name, address in addresses.items()), flush=True)


def parse_announcement(line: str) -> dict[str, str]:
    return dict(field.partition("=")[::2] for field in line.split()[1:])


def create_server(
    name: str,
    contracts: Sequence[ServiceDescriptor],
    settings: ServerSettings,
    metrics_port: int | None,
) -> Server:
    """A server that stops on a signal."""
    start_logging(name)
    TRACING.start(name)
    metrics.SERVICE.info(
        {"service": name, "version": version("tilmach"), "cores": str(core_count())}
    )
    server, loop = Server(contracts, settings), asyncio.get_running_loop()
    if metrics_port is not None:
        address = Address(settings.address.host, metrics_port)
        server.addresses["metrics"] = metrics.serve_metrics(address)
    for number in (signal.SIGINT, signal.SIGTERM):
        loop.add_signal_handler(number, server.stop)
    return server


def follow_orders(obey: Callable[[str], object], *, on_orphaned: Callable[[], object]) -> None:
    """Does nothing in a process that has no supervisor."""
    loop = asyncio.get_running_loop()

    def read() -> None:
        if line := sys.stdin.readline():
            obey(line)
        else:
            loop.remove_reader(sys.stdin)
            on_orphaned()

    if os.environ.get(SUPERVISED):
        loop.add_reader(sys.stdin, read)


def run_service(
    name: str,
    contract: ServiceDescriptor,
    models: Sequence[Path],
    options: ServiceOptions,
    load: Callable[[], object],
) -> None:
    settings = ServerSettings(
        Address(options.host, options.port),
        Certificates.load(options.mtls, mutual=True) if options.mtls else None,
        options.health_port,
        [Manifest.load(model).health_name(name) for model in models],
        entry=Entry(most_calls=options.max_calls),
    )

    if os.environ.get(SUPERVISED):
        # If the gateway had to wait for the cores that we share, it could not even refuse calls.
        os.nice(_NICENESS)

    def serve_metrics(port: str) -> None:
        try:
            metrics.serve_metrics(Address(options.host, int(port)))
        except UnavailableError as error:
            say(f"warning: {name} has no metrics: {error}")

    async def run() -> None:
        server = create_server(name, [contract], settings, options.metrics_port)
        follow_orders(serve_metrics, on_orphaned=server.stop)
        await server.run(lambda: asyncio.to_thread(load), lambda: announce(**server.addresses))

    uvloop.run(run())
