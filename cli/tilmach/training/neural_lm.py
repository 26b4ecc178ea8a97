"""Trains a neural language model: on its own, or as a step of a translation model."""

import hashlib
import math
from dataclasses import replace
from pathlib import Path

from tilmach.console import say, step
from tilmach.training.workspace import Workspace, check_replaceable
from tilmach_common.errors import InvalidInputError
from tilmach_common.lines import read_lines
from tilmach_common.manifest import MANIFEST_NAME, Manifest
from tilmach_common.neural_training import History, default_device
from tilmach_common.text.scripts import main_scripts
from tilmach_lm.settings import FOLDER, LmOptions, LmSettings, Shape, Size, Tokeniser, Unit
from tilmach_lm.training import Text, train_lm

_UNSPACED_SCRIPTS = {"CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR"}
_LINES_TO_RECOGNISE = 1_000


def settings_for(options: LmOptions, tokeniser: Tokeniser, running_text: bool) -> LmSettings:
    size = options.size or (Size.LARGE if default_device().type == "cuda" else Size.SMALL)
    shape = Shape.of(options.arch, size)
    if options.dropout is not None:
        shape = replace(shape, dropout=options.dropout)
    return LmSettings(shape, tokeniser, running_text)


def build_lm(
    workspace: Workspace, train: Text, dev: Text, settings: LmSettings, options: LmOptions
) -> None:
    def write(folder: Path) -> None:
        with step(f"Training the {options.arch.upper()} on {default_device().type}") as progress:
            logged = 0

            def report(share: float, history: History) -> None:
                nonlocal logged
                if history.dev_losses:
                    progress.result = f"dev perplexity {math.exp(min(history.dev_losses)):.2f}"
                progress.report(int(1000 * share), 1000, progress.result)
                if len(history.epochs) > logged:
                    logged = len(history.epochs)
                    say(_epoch_line(history))

            checkpoint = workspace.scratch / "lm.safetensors"
            limits = 60 * options.minutes, options.epochs
            train_lm(train, dev, settings, limits, checkpoint, folder, report)

    workspace.build(workspace.model / FOLDER, write)


def train_alone(
    train: Path,
    dev: Path,
    out: Path,
    options: LmOptions,
    unit: Unit | None,
    language: str,
    running_text: bool,
) -> None:
    """Writes a model folder that has only the language model."""
    check_replaceable(out)
    if (out / MANIFEST_NAME).exists() and Manifest.load(out).systems:
        raise InvalidInputError(
            f"{out} is a translation model, and would be lost. Choose another --out."
        )
    lines = [list(read_lines(path)) for path in (train, dev)]
    tokeniser = Tokeniser(unit or _likely_unit(lines[0]), language)
    texts = [list(filter(None, map(tokeniser.split, each))) for each in lines]
    for path, text in zip((train, dev), texts, strict=True):
        if not text:
            raise InvalidInputError(f"{path} has no text")
        say(f"{path}: {sum(map(len, text)):,} {tokeniser.unit}s in {len(text):,} lines")
    settings = settings_for(options, tokeniser, running_text)
    # Not the limits, so that a run can be resumed with other ones.
    fingerprint = hashlib.sha256(ascii((settings, lines)).encode()).hexdigest()
    with Workspace.open(out, fingerprint) as workspace:
        build_lm(workspace, texts[0], texts[1], settings, options)
        workspace.publish(Manifest("und", language or "und", {}, ""))


def _likely_unit(lines: list[str]) -> Unit:
    scripts = main_scripts(letter for line in lines[:_LINES_TO_RECOGNISE] for letter in line[:200])
    return Unit.WORD if _UNSPACED_SCRIPTS.isdisjoint(scripts) else Unit.CHARACTER


def _epoch_line(history: History) -> str:
    train, dev = (math.exp(each[-1]) for each in (history.train_losses, history.dev_losses))
    return (
        f"  epoch {history.epochs[-1]:4.1f}, {history.seconds / 60:4.1f} min: "
        f"perplexity {train:.2f} on train, {dev:.2f} on dev"
    )
