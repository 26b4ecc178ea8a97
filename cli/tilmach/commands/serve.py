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
from tilmach.serving.neural import lm_service, seq2seq_service
from tilmach.serving.supervisor import supervise
from tilmach_common.errors import InvalidInputError
from tilmach_common.manifest import LM, Manifest
from tilmach_common.server import Address
from tilmach_common.v1 import decoder_pb2, lm_pb2

LOOPBACK = "127.0.0.1"
GRPC_PORT, HTTP_PORT = 50051, 5000
RESCORING_SECONDS = 10.0

Host = Annotated[str, typer.Option(help="The address to listen on. There is no authentication.")]
Port = Annotated[int, typer.Option(min=0, max=65535, help="The gRPC port; 0 takes a free one.")]
HttpPort = Annotated[int, typer.Option(min=0, max=65535, help="The HTTP port; 0 takes a free one.")]
RescoringSeconds = Annotated[
    float, typer.Option(min=0.001, help="How long to wait for a neural model's scores.")
]

app = typer.Typer()


@app.callback(invoke_without_command=True)
def serve(
    context: typer.Context,
    model: Annotated[Path | None, typer.Option(metavar="FOLDER", help="The model.")] = None,
    host: Host = LOOPBACK,
    port: Port = GRPC_PORT,
    http_port: HttpPort = HTTP_PORT,
    rescoring_seconds: RescoringSeconds = RESCORING_SECONDS,
) -> None:
    """Serve a model: every service in a process of its own, or only the one named."""
    if context.invoked_subcommand:
        if (model, host, port, http_port) != (None, LOOPBACK, GRPC_PORT, HTTP_PORT):
            raise InvalidInputError(f"put the options after `{context.invoked_subcommand}`")
    elif model is None:
        raise InvalidInputError("give --model")
    else:
        options = [f"--rescoring-seconds={rescoring_seconds}"]
        asyncio.run(supervise(model, Address(host, port), Address(host, http_port), options))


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
def seq2seq(model: Model, host: Host = LOOPBACK, port: Port = GRPC_PORT) -> None:
    """Run the attention model. To the gateway it is one more decoder."""
    contract = decoder_pb2.DESCRIPTOR.services_by_name["Decoder"]
    standalone.run_service(contract, Address(host, port), partial(seq2seq_service, model))


@app.command()
def lm(
    model: Annotated[
        list[Path], typer.Option(metavar="FOLDER", help="A model, named by its folder; repeat it.")
    ],
    host: Host = LOOPBACK,
    port: Port = GRPC_PORT,
) -> None:
    """Run neural language models. The first is the default."""
    models = {path.resolve().name: path for path in model}
    if len(models) < len(model):
        raise InvalidInputError("two models' folders have the same name")
    contract = lm_pb2.DESCRIPTOR.services_by_name["LanguageModel"]
    standalone.run_service(contract, Address(host, port), partial(lm_service, models))


@app.command()
def gateway(
    model: Model,
    segmenter: Annotated[str, typer.Option(metavar="HOST:PORT", help="The segmenter.")],
    decoder: Annotated[
        list[str], typer.Option(metavar="SYSTEM=HOST:PORT", help="A decoder; one for each system.")
    ],
    combiner: Annotated[str, typer.Option(metavar="HOST:PORT", help="The combiner.")],
    lm: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="The neural language models.")
    ] = None,
    rescoring_seconds: RescoringSeconds = RESCORING_SECONDS,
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
    if manifest.files(LM) and not lm:
        say("warning: there is no --lm, so translations are not rescored by it")
    manifest = replace(
        manifest, systems={s: g for s, g in manifest.systems.items() if s in decoders}
    )

    async def run() -> None:
        server = standalone.create_server(CONTRACT, Address(host, port))
        await run_gateway(
            server,
            Address(host, http_port),
            manifest,
            RemoteServices(segmenter, decoders, combiner, lm, rescoring_seconds),
            lambda http: standalone.announce(grpc=server.address, http=http),
        )

    asyncio.run(run())
