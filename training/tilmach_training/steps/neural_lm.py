"""Trains a neural language model: on its own, or as a step of a translation model."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import filterfalse
from pathlib import Path

from tilmach_common.codec.target_codec import TargetCodec
from tilmach_common.console import StepProgress, say
from tilmach_common.errors import InvalidInputError
from tilmach_common.model.manifest import LM, MANIFEST_NAME, Manifest
from tilmach_common.model.rescoring import Scores
from tilmach_common.neural.device import default_device
from tilmach_common.rpc.nbest import all_words
from tilmach_common.text.lines import read_lines
from tilmach_common.text.scripts import main_scripts
from tilmach_common.text.writing import is_gap
from tilmach_common.v1.common_pb2 import NBestList
from tilmach_lm.model import NeuralLm
from tilmach_lm.settings import Arch, LmOptions, LmSettings, Shape, Size, Tokeniser, Unit
from tilmach_lm.training import Text, train_lm
from tilmach_training.steps.context import TrainingContext
from tilmach_training.steps.neural_run import shown_run
from tilmach_training.steps.step import Given, Step
from tilmach_training.steps.workspace import Workspace, check_replaceable
from tilmach_training.tuning.dev_set import DevSet

_UNSPACED_SCRIPTS = {"CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR"}
_LINES_TO_RECOGNISE = 1_000
_TOKENS_FOR_LARGE = 500_000  # on less text, the large network is only slower


def settings_for(
    options: LmOptions, tokeniser: Tokeniser, text: Text, *, running_text: bool
) -> LmSettings:
    suits_large = default_device().type == "cuda" and sum(map(len, text)) >= _TOKENS_FOR_LARGE
    size = options.size or (Size.LARGE if suits_large else Size.SMALL)
    shape = Shape.of(options.arch, size)
    if options.dropout is not None:
        shape = replace(shape, dropout=options.dropout)
    return LmSettings(shape, tokeniser, running_text)


def _train(
    train: Text,
    dev: Text,
    folder: Path,
    *,
    settings: LmSettings,
    options: LmOptions,
    workspace: Workspace,
) -> None:
    # The default size depends on the device, which may have changed since an interruption.
    checkpoint = workspace.scratch / f"lm-{settings.shape.hidden}.safetensors"
    with shown_run(options.arch.upper(), options.minutes, options.epochs, checkpoint) as run:
        train_lm(train, dev, settings, run, folder, options.weight_decay)


class TargetLm:
    """Trains the language model that rescores translations, and scores with it."""

    def __init__(self, context: TrainingContext) -> None:
        self._context = context

    def steps(self) -> list[Step]:
        # New monolingual text alone does not renew it, since its options would be unknown.
        return [Step(LM, [Given.CORPUS, Given.LM_OPTIONS], self._train)]

    def score(
        self, sentences: DevSet, lists: Sequence[NBestList], progress: StepProgress
    ) -> list[Scores]:
        lm = NeuralLm.load(self._context.model / LM)
        return [lm.score(list(map(lm.encode, all_words(nbest)))) for nbest in progress.track(lists)]

    def _train(self, folder: Path) -> None:
        inputs, language = self._context.inputs, self._context.inputs.target
        options = inputs.lm or LmOptions(Arch.TCN)
        train, dev = (
            [language.tokens(filterfalse(is_gap, pair.target_words)) for pair in pairs]
            for pairs in (inputs.train, inputs.dev)
        )
        more = [language.tokens(filterfalse(is_gap, words)) for words in inputs.monolingual]
        # The memory is what translations should sound like, so it is half of the text or more.
        copies = max(1, round(sum(map(len, more)) / sum(map(len, train))))
        unit = Unit.WORD if language.spaced else Unit.CHARACTER
        tokeniser = Tokeniser(unit, language.tag, ignores_case=isinstance(language, TargetCodec))
        _train(
            train * copies + more,
            dev,
            folder,
            settings=settings_for(options, tokeniser, train + more, running_text=False),
            options=options,
            workspace=self._context.workspace,
        )


def train_alone(
    train: Path,
    dev: Path,
    out: Path,
    options: LmOptions,
    unit: Unit | None,
    language: str,
    running_text: bool,
    encoding: str = "",
) -> None:
    """Writes a model folder that has only the language model."""
    check_replaceable(out)
    if (out / MANIFEST_NAME).exists() and Manifest.load(out).systems:
        raise InvalidInputError(
            f"{out} is a translation model, and would be lost. Choose another --out."
        )
    lines = [list(read_lines(path, encoding)) for path in (train, dev)]
    tokeniser = Tokeniser(unit or _likely_unit(lines[0]), language)
    texts = [list(filter(None, map(tokeniser.split, each))) for each in lines]
    for path, text in zip((train, dev), texts, strict=True):
        if not text:
            raise InvalidInputError(f"{path} has no text")
        say(f"{path}: {sum(map(len, text)):,} {tokeniser.unit}s in {len(text):,} lines")
    settings = settings_for(options, tokeniser, texts[0], running_text=running_text)
    # Not the limits, so that a run can be resumed with other ones.
    fingerprint = hashlib.sha256(ascii((settings, lines)).encode()).hexdigest()
    with Workspace.open(out, fingerprint) as workspace:
        write = partial(
            _train, texts[0], texts[1], settings=settings, options=options, workspace=workspace
        )
        workspace.build(workspace.model / LM, write)
        workspace.publish(Manifest("und", language or "und", {}, ""))


def _likely_unit(lines: list[str]) -> Unit:
    scripts = main_scripts(letter for line in lines[:_LINES_TO_RECOGNISE] for letter in line[:200])
    return Unit.WORD if _UNSPACED_SCRIPTS.isdisjoint(scripts) else Unit.CHARACTER
