import signal
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer

from tilmach.commands.options import CORPUS_HELP
from tilmach.console import say
from tilmach_common.errors import TilmachError

_TRAINING_MODULES = ("eflomal", "morfessor", "scipy")


def train(
    source: Annotated[str, typer.Option(metavar="CODE", help="Source language, such as ug.")],
    target: Annotated[str, typer.Option(metavar="CODE", help="Target language, such as zh.")],
    train: Annotated[Path, typer.Option(metavar="CORPUS", help=f"What to learn: {CORPUS_HELP}")],
    out: Annotated[
        Path, typer.Option(metavar="FOLDER", help="The new model. An old one there is replaced.")
    ],
    dev: Annotated[
        Path | None,
        typer.Option(metavar="CORPUS", help="What to tune on. Held out of --train if absent."),
    ] = None,
    morphology: Annotated[
        Path | None,
        typer.Option(metavar="TSV", help="Words with their morphs. Unsupervised if absent."),
    ] = None,
    monolingual: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="More target text, for the combiner's language model."),
    ] = None,
) -> None:
    """Train and tune a model. After an interruption, the same command resumes."""
    if missing := [name for name in _TRAINING_MODULES if find_spec(name) is None]:
        raise TilmachError(
            f"training needs the train extra ({', '.join(missing)} missing). "
            'In a checkout of Tilmach, run: pip install ".[train]"'
        )
    from tilmach.training.inputs import read_inputs
    from tilmach.training.pipeline import train_model
    from tilmach.training.workspace import check_replaceable

    # Unwinding also ends the aligner's process.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        check_replaceable(out)
        train_model(read_inputs(source, target, train, dev, morphology, monolingual), out)
    except KeyboardInterrupt:
        say("Interrupted. Run the same command to resume.")
        raise typer.Exit(130) from None
    say(f"The model is in {out}")
