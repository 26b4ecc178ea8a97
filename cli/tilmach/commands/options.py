"""What several subcommands share."""

import contextlib
import signal
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from tilmach import client
from tilmach_common.console import say
from tilmach_common.errors import InvalidInputError
from tilmach_common.model.manifest import Manifest, direction_for
from tilmach_common.text.tags import canonical_tag, target_tags
from tilmach_common.v1.common_pb2 import ModelRef

CORPUS_HELP = (
    "the prefix of two aligned text files; a TSV, CSV, xlsx, TMX, XLIFF or PO file; "
    "or a folder of them, or of an application's locale files."
)

Model = Annotated[Path, typer.Option(metavar="FOLDER", help="The model.")]
EmbeddedModel = Annotated[
    Path | None, typer.Option(metavar="FOLDER", help="Use this model, in this process.")
]
ServerAddress = Annotated[
    str | None, typer.Option(metavar="[tls://]HOST:PORT", help="Use a running gateway.")
]
InputFile = Annotated[Path | None, typer.Argument(help="Text. Standard input if absent or -.")]
Encoding = Annotated[
    str,
    typer.Option(
        metavar="NAME",
        help="Of the input, if it is not UTF-8, UTF-16, GB18030 or the one that it declares.",
    ),
]
MemoryName = Annotated[
    str, typer.Option(metavar="NAME", help="A named memory of corrections, such as one client's.")
]
State = Annotated[
    str | None,
    typer.Option(
        metavar="FOLDER|URL",
        help="Where corrections are kept: a folder, or postgresql://USER@HOST/DATABASE. "
        "If absent, TILMACH_STATE, or else MODEL.state.",
    ),
]
Source = Annotated[str, typer.Option(metavar="CODE", help="Needed if a server has several pairs.")]
Target = Annotated[str, typer.Option(metavar="CODE", help="Likewise; or zh-Hant, from a zh model.")]


def open_translator(
    model: Path | None,
    server: str | None,
    source: str,
    target: str,
    memory: str = "",
    state: str | None = None,
) -> client.Translator:
    if server and state:
        raise InvalidInputError("--state is for --model; a server has its own")
    if model and not server:
        return client.load(model, source=source, target=target, memory=memory, state=state)
    if server and not model:
        return client.connect(server, source=source, target=target, memory=memory)
    raise InvalidInputError("give either --model or --server")


def served_languages(model: Path | None, server: str | None, source: str, target: str) -> ModelRef:
    """Those that `open_translator` would translate between, without loading a model."""
    if model and not server:
        languages = Manifest.load(direction_for(model, source, target)).ref
        targets = target_tags(languages.target_language)
        wanted = (
            canonical_tag(source) or languages.source_language,
            canonical_tag(target) or targets[0],
        )
        if wanted[0] == languages.source_language and wanted[1] in targets:
            return ModelRef(source_language=wanted[0], target_language=wanted[1])
    with open_translator(model, server, source, target) as translator:
        return translator.pair().model


@contextlib.contextmanager
def resumable() -> Iterator[None]:
    """Around a long run. SIGTERM unwinds as Ctrl-C does, which ends child processes too."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    except KeyboardInterrupt:
        say("Interrupted. Run the same command to resume.")
        raise typer.Exit(130) from None
