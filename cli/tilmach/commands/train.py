from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from tilmach.commands.lm import NEURAL_MODULES
from tilmach.commands.options import CORPUS_HELP, require_extra, resumable
from tilmach.console import say
from tilmach.training.vote_choice import VoteOptions
from tilmach_combiner.settings import AlignerName, Vote
from tilmach_lm.settings import Arch, LmOptions

_TRAINING_MODULES = ("eflomal", "morfessor", "scipy")
_ON_DEV = "Chosen on dev if absent."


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
        typer.Option(metavar="FILE", help="More target text, for the language models."),
    ] = None,
    lm: Annotated[
        Arch | None,
        typer.Option(case_sensitive=False, help="Also train this neural model, to rescore with."),
    ] = None,
    lm_minutes: Annotated[
        float, typer.Option(min=0.001, help="The time budget of --lm.")
    ] = LmOptions.minutes,
    granularity: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="One that gets a system; repeat it. All if absent."),
    ] = None,
    vote: Annotated[
        Vote | None, typer.Option(help=f"On each word, or on whole sentences. {_ON_DEV}")
    ] = None,
    aligner: Annotated[AlignerName | None, typer.Option(help=f"Of hypotheses. {_ON_DEV}")] = None,
    base_granularity: Annotated[
        str | None, typer.Option(metavar="NAME", help=f"For the aligner's lexicon. {_ON_DEV}")
    ] = None,
    repeats: Annotated[
        bool | None,
        typer.Option("--repeats/--no-repeats", help=f"Of a string in an n-best list. {_ON_DEV}"),
    ] = None,
) -> None:
    """Train and tune a model. After an interruption, the same command resumes."""
    require_extra("training", "train", _TRAINING_MODULES)
    if lm:
        require_extra("--lm", "neural", NEURAL_MODULES)
    from tilmach.training.inputs import read_inputs
    from tilmach.training.pipeline import train_model
    from tilmach.training.workspace import check_replaceable

    with resumable():
        check_replaceable(out)
        options = VoteOptions(vote, aligner, base_granularity, repeats)
        files = train, dev, morphology, monolingual
        inputs = read_inputs(source, target, *files, granularity or (), options)
        train_model(replace(inputs, lm=LmOptions(lm, lm_minutes) if lm else None), out)
    say(f"The model is in {out}")
