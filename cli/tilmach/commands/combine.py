from pathlib import Path
from typing import Annotated

import typer

from tilmach_combiner.settings import AlignerName, Vote
from tilmach_common.console import say
from tilmach_common.errors import InvalidInputError
from tilmach_common.extras import require_extra


def _file(description: str) -> object:
    return typer.Option(metavar="FILE", help=description)


def combine(
    files: Annotated[
        list[Path],
        typer.Argument(help="Each system's output: a sentence a line, or a Moses n-best list."),
    ],
    model: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Use this model's n-grams and lexicon.")
    ] = None,
    target: Annotated[
        str | None, typer.Option(metavar="CODE", help="The language of the translations.")
    ] = None,
    source: Annotated[Path | None, _file("The source sentences, for the model's lexicon.")] = None,
    monolingual: Annotated[Path | None, _file("Target text, for a language model.")] = None,
    dev: Annotated[
        list[Path] | None, _file("Each system's output on a dev set, in the same order.")
    ] = None,
    dev_reference: Annotated[Path | None, _file("The dev set's right translations.")] = None,
    dev_source: Annotated[Path | None, _file("The dev set's source sentences.")] = None,
    vote: Annotated[Vote, typer.Option(help="On each word, or on whole sentences.")] = Vote.WORD,
    aligner: Annotated[AlignerName, typer.Option(help="Of hypotheses.")] = AlignerName.IHMM,
) -> None:
    """Merge any systems' translations by a vote, and print a line for each sentence."""
    from tilmach_training.combining.outside_vote import OutsideSet, OutsideVote

    if source and not model:
        raise InvalidInputError("--source needs --model, which has the lexicon")
    if dev or dev_reference or dev_source:
        require_extra("tuning", "train")
        if len(dev or ()) != len(files) or not dev_reference:
            raise InvalidInputError(
                f"tuning needs --dev-reference, and --dev once for each of the {len(files)} systems"
            )
        if bool(source) != bool(dev_source):
            raise InvalidInputError("give both --source and --dev-source, or neither")
    test = OutsideSet.read(files, source)
    dev_set = OutsideSet.read(dev, dev_source, dev_reference) if dev else None
    outside = OutsideVote(test, model, target, monolingual, vote, aligner)
    if dev_set is not None:
        outside.tune(dev_set, dev_set.references or [])
    for result in outside.combine(test):
        print(result.text)
        if result.warning:
            say(f"warning: {result.warning}")
