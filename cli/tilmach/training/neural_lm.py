"""Trains a neural language model: on its own, or as a step of a translation model."""

import hashlib
from dataclasses import replace
from pathlib import Path

from tilmach.console import say
from tilmach.training.inputs import Inputs
from tilmach.training.neural_run import shown_run
from tilmach.training.workspace import Workspace, check_replaceable
from tilmach_common.errors import InvalidInputError
from tilmach_common.lines import read_lines
from tilmach_common.manifest import LM, MANIFEST_NAME, Manifest
from tilmach_common.neural.training import default_device
from tilmach_common.text.scripts import main_scripts
from tilmach_lm.settings import LmOptions, LmSettings, Shape, Size, Tokeniser, Unit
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
        checkpoint = workspace.scratch / "lm.safetensors"
        with shown_run(options.arch.upper(), options.minutes, options.epochs, checkpoint) as run:
            train_lm(train, dev, settings, run, folder, options.weight_decay)

    workspace.build(workspace.model / LM, write)


def build_target_lm(workspace: Workspace, inputs: Inputs, options: LmOptions) -> None:
    """The model that rescores translations, over the target language's own tokens."""
    language = inputs.target
    train, dev = (
        [language.tokens(pair.target_words) for pair in pairs]
        for pairs in (inputs.train, inputs.dev)
    )
    more = list(map(language.tokens, inputs.monolingual))
    # The memory is what translations should sound like, so it is about half of the text or more.
    copies = max(1, round(sum(map(len, more)) / sum(map(len, train))))
    tokeniser = Tokeniser(Unit.WORD if language.spaced else Unit.CHARACTER, language.tag)
    settings = settings_for(options, tokeniser, running_text=False)
    build_lm(workspace, train * copies + more, dev, settings, options)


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
