"""What several subcommands share."""

import contextlib
import signal
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from tilmach import client
from tilmach.console import say
from tilmach_common.errors import InvalidInputError

CORPUS_HELP = "the prefix of two files with a sentence on each line, or a .tsv or .csv file."

Model = Annotated[Path, typer.Option(metavar="FOLDER", help="The model.")]
EmbeddedModel = Annotated[
    Path | None, typer.Option(metavar="FOLDER", help="Use this model, in this process.")
]
ServerAddress = Annotated[
    str | None, typer.Option(metavar="HOST:PORT", help="Use a running gateway.")
]
InputFile = Annotated[
    Path | None, typer.Argument(help="UTF-8 text. Standard input if absent or -.")
]


def open_translator(model: Path | None, server: str | None) -> client.Translator:
    if model and not server:
        return client.load(model)
    if server and not model:
        return client.connect(server)
    raise InvalidInputError("give either --model or --server")


@contextlib.contextmanager
def resumable() -> Iterator[None]:
    """Around a training run. SIGTERM unwinds as Ctrl-C does, which ends child processes too."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    except KeyboardInterrupt:
        say("Interrupted. Run the same command to resume.")
        raise typer.Exit(130) from None
