"""The `tilmach` command. Each subcommand imports what it needs only when it runs."""

import gc
import io
import os
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from tilmach.commands import (
    align,
    combine,
    corrections,
    evaluate,
    learn,
    lm,
    moses,
    recognize,
    segment,
    serve,
    train,
    translate,
)
from tilmach_common.console import say
from tilmach_common.errors import TilmachError

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(train.train)
app.command()(translate.translate)
app.command()(recognize.recognize)
app.command()(recognize.dictate)
app.command()(learn.learn)
app.command()(evaluate.evaluate)
app.command()(align.align)
app.command()(segment.segment)
app.command()(combine.combine)
app.command(context_settings=moses.RAW_ARGUMENTS)(moses.moses)
app.command("import")(moses.import_moses)
app.command()(moses.export)
app.add_typer(corrections.app, name="corrections")
app.add_typer(lm.app, name="lm")
app.add_typer(serve.app, name="serve")


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"tilmach {version('tilmach')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Trains and serves translation for morphologically rich, low-resource languages."""


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # whatever the locale
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")  # its errors reach the user as ours
    # Threads that spin while they wait starve the other services on the machine.
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    # A model is millions of objects, which the collector would walk again and again as they load.
    gc.set_threshold(20_000)
    try:
        app(prog_name="tilmach")
    except TilmachError as error:
        say(f"error: {error}")
        sys.exit(1)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        say(f"error: {place}{error.strerror or error}")
        sys.exit(1)
    finally:
        gc.freeze()  # or Python would walk the model's objects again as it exits
