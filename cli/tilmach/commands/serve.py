"""`tilmach serve` runs every service, and `tilmach serve SERVICE` runs one."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from tilmach.commands.option_groups import with_groups
from tilmach.commands.options import Model
from tilmach.engines import open_language_models, open_system
from tilmach.serving.options import GatewayOptions, Links, ServiceOptions
from tilmach.serving.standalone import run_service
from tilmach_common.errors import InvalidInputError, ModelError
from tilmach_common.extras import require_extra
from tilmach_common.media import RECOGNIZER
from tilmach_common.model.manifest import LM, REVERSE, Manifest
from tilmach_common.model.system import CHAT, PRETRAINED, SEQ2SEQ, System
from tilmach_common.v1 import decoder_pb2, lm_pb2
from tilmach_gateway.backends.protocols import COMBINER, SEGMENTER

_MODELS = typer.Option(metavar="FOLDER", help="A model; one for each pair.")

app = typer.Typer()


@app.callback(invoke_without_command=True)
@with_groups
def serve(
    context: typer.Context,
    *,
    model: Annotated[list[Path] | None, _MODELS] = None,
    lm_model: Annotated[
        list[Path] | None, typer.Option(metavar="FOLDER", help="A further language model.")
    ] = None,
    options: GatewayOptions,
) -> None:
    """Serve models: every service in a process of its own, or only the one named.

    With every service, it changes to a new model by itself when one appears in a model's folder.
    """
    if context.invoked_subcommand:
        if model or lm_model or options != GatewayOptions():
            raise InvalidInputError(f"put the options after `{context.invoked_subcommand}`")
    elif not model:
        raise InvalidInputError("give --model")
    else:
        from tilmach.serving.supervisor import supervise

        supervise(model, lm_model or (), options)


@app.command()
@with_groups
def segmenter(model: Model, options: ServiceOptions) -> None:
    """Run the segmenter."""
    from tilmach_segmenter.service import CONTRACT, SegmenterService

    run_service(SEGMENTER, CONTRACT, [model], options, partial(SegmenterService, model))


@app.command()
@with_groups
def decoder(
    model: Model,
    system: Annotated[
        str, typer.Option(metavar="NAME", help="A system of the model, such as stem.")
    ],
    options: ServiceOptions,
) -> None:
    """Run one system of the model, of any kind."""
    _run_system(model, Manifest.load(model).system(system), options)


@app.command()
@with_groups
def combiner(model: Model, options: ServiceOptions) -> None:
    """Run the combiner."""
    from tilmach_combiner.service import CONTRACT, CombinerService

    run_service(COMBINER, CONTRACT, [model], options, partial(CombinerService, model))


@app.command()
@with_groups
def seq2seq(model: Model, options: ServiceOptions) -> None:
    """Run the attention model. To the gateway it is one more decoder."""
    _run_engine(model, SEQ2SEQ, "attention model; train it with --seq2seq", options)


@app.command()
@with_groups
def pretrained(model: Model, options: ServiceOptions) -> None:
    """Run the pretrained model. To the gateway it is one more decoder."""
    _run_engine(model, PRETRAINED, "pretrained model; train it with --pretrained", options)


@app.command()
@with_groups
def chat(model: Model, options: ServiceOptions) -> None:
    """Run the system that asks a chat server. To the gateway it is one more decoder."""
    _run_engine(model, CHAT, "chat system; train it with --chat-server", options)


@app.command()
@with_groups
def lm(
    model: Annotated[
        list[Path], typer.Option(metavar="FOLDER", help="A model, named by its folder; repeat it.")
    ],
    options: ServiceOptions,
) -> None:
    """Run neural language models. The first is the default."""
    models = {_name_of(path.resolve()): path for path in model}
    if len(models) < len(model):
        raise InvalidInputError("two models' folders have the same name")
    contract = lm_pb2.DESCRIPTOR.services_by_name["LanguageModel"]
    run_service(LM, contract, model, options, partial(open_language_models, models))


@app.command()
@with_groups
def recognizer(model: Model, options: ServiceOptions) -> None:
    """Run the recognizer, which reads scans, PDF files and speech."""
    from tilmach_recognizer.service import CONTRACT, RecognizerService

    require_extra("the recognizer", "recognizer")
    run_service(RECOGNIZER, CONTRACT, [model], options, partial(RecognizerService, model))


@app.command()
@with_groups
def gateway(
    *,
    model: Annotated[list[Path], _MODELS],
    supervised: Annotated[bool, typer.Option("--supervised", hidden=True)] = False,
    links: Links,
    options: GatewayOptions,
) -> None:
    """Run the gateway in front of running services. Of a model it reads the manifest and memory."""
    from tilmach.serving.gateway import serve_gateway

    serve_gateway(model, links, options, supervised=supervised)


def _name_of(model: Path) -> str:
    return f"{model.parent.name}/{REVERSE}" if model.name == REVERSE else model.name


def _run_engine(model: Path, engine: str, lack: str, options: ServiceOptions) -> None:
    if not (systems := Manifest.load(model).of_engine(engine)):
        raise ModelError(f"{model} has no {lack}")
    _run_system(model, systems[0], options)


def _run_system(model: Path, system: System, options: ServiceOptions) -> None:
    contract = decoder_pb2.DESCRIPTOR.services_by_name["Decoder"]
    run_service(system.service, contract, [model], options, partial(open_system, model, system))
