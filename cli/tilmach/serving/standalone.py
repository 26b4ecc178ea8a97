"""One service in this process."""

import asyncio
import logging
import os
import sys
from collections.abc import Callable

from google.protobuf.descriptor import ServiceDescriptor

from tilmach_common.server import Address, Server

# Set by the supervisor, which holds the other end of our standard input for as long as it lives.
SUPERVISED = "TILMACH_SUPERVISED"


def announce(**addresses: object) -> None:
    """Prints the one line that says that a server is ready, and where."""
    print("ready", *(f"{name}={address}" for name, address in addresses.items()), flush=True)


def parse_announcement(line: str) -> dict[str, str]:
    return dict(field.partition("=")[::2] for field in line.split()[1:])


def create_server(
    contract: ServiceDescriptor, address: Address, check_key: Callable[[str], None] = lambda _: None
) -> Server:
    """A server that stops on a signal, or when its supervisor dies."""
    logging.basicConfig(format=f"%(asctime)s {contract.name.lower()} %(levelname)s %(message)s")
    server = Server(contract, address, check_key)
    server.stop_on_signals()
    if os.environ.get(SUPERVISED):
        loop = asyncio.get_running_loop()

        def orphaned() -> None:
            loop.remove_reader(sys.stdin)
            server.stop()

        loop.add_reader(sys.stdin, orphaned)
    return server


def run_service(contract: ServiceDescriptor, address: Address, load: Callable[[], object]) -> None:
    async def run() -> None:
        server = create_server(contract, address)
        await server.run(lambda: asyncio.to_thread(load), lambda: announce(grpc=server.address))

    asyncio.run(run())
