"""`tilmach serve` runs every service, and `tilmach serve SERVICE` runs one."""

import asyncio
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from tilmach.commands.options import Model
from tilmach.serving import standalone
from tilmach.serving.gateway_options import GatewayOptions
from tilmach.serving.neural import lm_service, seq2seq_service
from tilmach.serving.supervisor import supervise
from tilmach_common.errors import InvalidInputError
from tilmach_common.server import Address
from tilmach_common.v1 import decoder_pb2, lm_pb2

USUAL = GatewayOptions()
LOOPBACK, GRPC_PORT = USUAL.host, USUAL.port

Host = Annotated[str, typer.Option(help="The address to listen on.")]
Port = Annotated[int, typer.Option(min=0, max=65535, help="The gRPC port; 0 takes a free one.")]
HttpPort = Annotated[int, typer.Option(min=0, max=65535, help="The HTTP port; 0 takes a free one.")]
Glossaries = Annotated[
    list[str] | None, typer.Option(metavar="[PAIR@]FILE", help="Terms; read again when it changes.")
]
Examples = Annotated[Path | None, typer.Option(metavar="FILE", help="Sentences for the web page.")]
Keys = Annotated[Path | None, typer.Option(metavar="FILE", help="Callers need one of these keys.")]
State = Annotated[
    Path | None, typer.Option(metavar="FOLDER", help="For corrections. MODEL.state if absent.")
]
RescoringSeconds = Annotated[
    float, typer.Option(min=0.001, help="How long to wait for a neural model's scores.")
]

app = typer.Typer()


@app.callback(invoke_without_command=True)
def serve(
    context: typer.Context,
    model: Annotated[
        list[Path] | None, typer.Option(metavar="FOLDER", help="A model; one for each pair.")
    ] = None,
    lm_model: Annotated[
        list[Path] | None, typer.Option(metavar="FOLDER", help="A further language model.")
    ] = None,
    host: Host = LOOPBACK,
    port: Port = GRPC_PORT,
    http_port: HttpPort = USUAL.http_port,
    glossary: Glossaries = None,
    examples: Examples = None,
    api_keys: Keys = None,
    state: State = None,
    rescoring_seconds: RescoringSeconds = USUAL.rescoring_seconds,
) -> None:
    """Serve models: every service in a process of its own, or only the one named."""
    options = GatewayOptions(
        host, port, http_port, glossary or (), examples, api_keys, state, rescoring_seconds
    )
    if context.invoked_subcommand:
        if model or lm_model or options != USUAL:
            raise InvalidInputError(f"put the options after `{context.invoked_subcommand}`")
    elif not model:
        raise InvalidInputError("give --model")
    else:
        asyncio.run(supervise(model, lm_model or (), options))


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
    model: Annotated[
        list[Path], typer.Option(metavar="FOLDER", help="A model; one for each pair.")
    ],
    segmenter: Annotated[
        list[str], typer.Option(metavar="[PAIR@]HOST:PORT", help="The segmenter.")
    ],
    decoder: Annotated[
        list[str], typer.Option(metavar="[PAIR@]SYSTEM=HOST:PORT", help="One for each system.")
    ],
    combiner: Annotated[list[str], typer.Option(metavar="[PAIR@]HOST:PORT", help="The combiner.")],
    lm: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="The neural language models.")
    ] = None,
    host: Host = LOOPBACK,
    port: Port = GRPC_PORT,
    http_port: HttpPort = USUAL.http_port,
    glossary: Glossaries = None,
    examples: Examples = None,
    api_keys: Keys = None,
    state: State = None,
    rescoring_seconds: RescoringSeconds = USUAL.rescoring_seconds,
) -> None:
    """Run the gateway in front of running services. Of a model it reads the manifest and memory."""
    from tilmach.serving.gateway import ServiceOptions, serve_gateway

    options = GatewayOptions(
        host, port, http_port, glossary or (), examples, api_keys, state, rescoring_seconds
    )
    serve_gateway(model, ServiceOptions(segmenter, decoder, combiner, lm), options)
