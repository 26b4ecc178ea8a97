"""`tilmach lm` trains neural language models, and uses them."""

import json
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tilmach.commands.options import Encoding, Model, resumable
from tilmach_common import limits
from tilmach_common.console import say, step
from tilmach_common.errors import InvalidInputError
from tilmach_common.extras import require_extra
from tilmach_common.model.manifest import LM, Manifest
from tilmach_common.text.languages import get_language
from tilmach_common.text.lines import read_lines
from tilmach_lm.settings import Arch, LmOptions, Size, Unit

if TYPE_CHECKING:
    from tilmach_lm.model import NeuralLm

_LINES_AT_ONCE = 1_000

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, not a table.")]

app = typer.Typer(no_args_is_help=True, help="Train and use neural language models.")


@app.command()
def train(
    arch: Annotated[Arch, typer.Option(case_sensitive=False, help="The kind of network.")],
    train: Annotated[Path, typer.Option(metavar="FILE", help="The text to learn.")],
    dev: Annotated[Path, typer.Option(metavar="FILE", help="Text to choose the best epoch by.")],
    out: Annotated[Path, typer.Option(metavar="FOLDER", help="The new language model.")],
    unit: Annotated[
        Unit | None, typer.Option(help="If absent, characters for a script without spaces.")
    ] = None,
    language: Annotated[
        str, typer.Option(metavar="CODE", help="Split as this language, and not only at spaces.")
    ] = "",
    running_text: Annotated[
        bool,
        typer.Option("--running-text/--sentences", help="Whether a line goes on from the last."),
    ] = True,
    minutes: Annotated[float, typer.Option(min=0.001, help="The time budget.")] = LmOptions.minutes,
    epochs: Annotated[int, typer.Option(min=1, help="At most.")] = LmOptions.epochs,
    size: Annotated[
        Size | None, typer.Option(help="If absent, large only for a long text on a GPU.")
    ] = None,
    dropout: Annotated[
        float | None, typer.Option(min=0, max=0.9, help="Higher suits more epochs.")
    ] = None,
    weight_decay: Annotated[
        float, typer.Option(min=0, max=10, help="Higher suits more epochs.")
    ] = LmOptions.weight_decay,
    encoding: Encoding = "",
) -> None:
    """Train a language model. After an interruption, the same command resumes."""
    require_extra("a neural language model", "neural")
    from tilmach_training.steps.neural_lm import train_alone

    options = LmOptions(arch, minutes, epochs, size, dropout, weight_decay)
    with resumable():
        tag = language and get_language(language).tag
        train_alone(train, dev, out, options, unit, tag, running_text, encoding)
    say(f"The model is in {out}, with a plot of its loss in lm/loss.png")


@app.command()
def evaluate(
    model: Model,
    test: Annotated[Path, typer.Option(metavar="FILE", help="The text to score.")],
    as_json: AsJson = False,
    encoding: Encoding = "",
) -> None:
    """Print a text's cross-entropy, in nats a token, and its perplexity."""
    lm = _load(model)
    from tilmach_lm.perplexity import PerplexityMeter

    meter, lines = PerplexityMeter(lm), read_lines(test, encoding)
    with step("Scoring"):
        totals = meter.add([])
        while part := list(islice(lines, _LINES_AT_ONCE)):
            totals = meter.add(part)
    if not totals.tokens:
        raise InvalidInputError(f"{test} has no text")
    fields = {field.name: getattr(totals, field.name) for field in totals.DESCRIPTOR.fields}
    if as_json:
        print(json.dumps(fields, indent=2))
        return
    for name, value in fields.items():
        print(f"{name:<16}{round(value, 4)}")


@app.command()
def predict(
    model: Model,
    prefix: Annotated[str, typer.Argument(help="The text so far.")] = "",
    partial: Annotated[str, typer.Option(metavar="TEXT", help="How the next word begins.")] = "",
    top: Annotated[int, typer.Option(min=1, max=limits.MAX_NBEST_SIZE, help="How many.")] = 10,
    as_json: AsJson = False,
) -> None:
    """Print the likeliest next words, each with its probability."""
    lm = _load(model)
    from tilmach_lm.model import Question

    [answer] = lm.predict([Question(lm.encode_context(prefix), partial, top)])
    if as_json:
        rows = [{"word": word, "probability": p} for word, p in answer.words]
        print(
            json.dumps({"predictions": rows, "end_probability": answer.end_probability}, indent=2)
        )
        return
    for word, probability in answer.words:
        print(f"{word}\t{probability:.4f}")


def _load(model: Path) -> "NeuralLm":
    require_extra("a neural language model", "neural")
    from tilmach_lm.model import NeuralLm

    Manifest.load(model, LM)
    return NeuralLm.load(model / LM)
