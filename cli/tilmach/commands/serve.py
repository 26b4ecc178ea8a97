"""`tilmach serve` runs every service, and `tilmach serve SERVICE` runs one."""

import asyncio
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from tilmach.commands.options import Model
from tilmach.console import say
from tilmach.serving import standalone
from tilmach.serving.supervisor import supervise
from tilmach_common.errors import InvalidInputError
from tilmach_common.manifest import Manifest
from tilmach_common.server import Address

LOOPBACK = "127.0.0.1"
GRPC_PORT, HTTP_PORT = 50051, 5000

Host = Annotated[str, typer.Option(help="The address to listen on. There is no authentication.")]
Port = Annotated[int, typer.Option(min=0, max=65535, help="The gRPC port; 0 takes a free one.")]
HttpPort = Annotated[int, typer.Option(min=0, max=65535, help="The HTTP port; 0 takes a free one.")]

app = typer.Typer()


@app.callback(invoke_without_command=True)
def serve(
    context: typer.Context,
    model: Annotated[Path | None, typer.Option(metavar="FOLDER", help="The model.")] = None,
    host: Host = LOOPBACK,
    port: Port = GRPC_PORT,
    http_port: HttpPort = HTTP_PORT,
) -> None:
    """Serve a model: every service in a process of its own, or only the one named."""
    if context.invoked_subcommand:
        if (model, host, port, http_port) != (None, LOOPBACK, GRPC_PORT, HTTP_PORT):
            raise InvalidInputError(f"put the options after `{context.invoked_subcommand}`")
    elif model is None:
        raise InvalidInputError("give --model")
    else:
        asyncio.run(supervise(model, Address(host, port), Address(host, http_port)))


@app.command()
def segmenter(model: Model, host: Host = LOOPBACK, port: Port = GRPC_PORT) -> None:
    """Run the segmenter."""
    from tilmach_segmenter.service import CONTRACT, SegmenterService

    standalone.run_service(CONTRACT, Address(host, port), partial(SegmenterService, model))


@app.command()
def decoder(
    model: Model,
    system: Annotated[
        str, typer.Option(metavar="NAME", help="A system of the model, such as stem.")
    ],
    host: Host = LOOPBACK,
    port: Port = GRPC_PORT,
) -> None:
    """Run the decoder of one system."""
    from tilmach_decoder.service import CONTRACT, DecoderService

    standalone.run_service(CONTRACT, Address(host, port), partial(DecoderService, model, system))


@app.command()
def combiner(model: Model, host: Host = LOOPBACK, port: Port = GRPC_PORT) -> None:
    """Run the combiner."""
    from tilmach_combiner.service import CONTRACT, CombinerService

    standalone.run_service(CONTRACT, Address(host, port), partial(CombinerService, model))


@app.command()
def gateway(
    model: Model,
    segmenter: Annotated[str, typer.Option(metavar="HOST:PORT", help="The segmenter.")],
    decoder: Annotated[
        list[str], typer.Option(metavar="SYSTEM=HOST:PORT", help="A decoder; one for each system.")
    ],
    combiner: Annotated[str, typer.Option(metavar="HOST:PORT", help="The combiner.")],
    host: Host = LOOPBACK,
    port: Port = GRPC_PORT,
    http_port: HttpPort = HTTP_PORT,
) -> None:
    """Run the gateway in front of running services. It reads only the model's manifest."""
    from tilmach_gateway.remote import RemoteServices
    from tilmach_gateway.server import run_gateway
    from tilmach_gateway.service import CONTRACT

    manifest = Manifest.load(model)
    decoders = dict(option.partition("=")[::2] for option in decoder)
    if not decoders.keys() <= manifest.systems.keys() or not all(decoders.values()):
        wanted = " ".join(f"--decoder {system}=HOST:PORT" for system in manifest.systems)
        raise InvalidInputError(f"this model needs {wanted}")
    for system in manifest.systems.keys() - decoders.keys():
        say(f"warning: there is no --decoder for {system}, so the others vote without it")
    manifest = replace(
        manifest, systems={s: g for s, g in manifest.systems.items() if s in decoders}
    )

    async def run() -> None:
        server = standalone.create_server(CONTRACT, Address(host, port))
        await run_gateway(
            server,
            Address(host, http_port),
            manifest,
            RemoteServices(segmenter, decoders, combiner),
            lambda http: standalone.announce(grpc=server.address, http=http),
        )

    asyncio.run(run())
