"""The steps that let a model read pictures and hear speech."""

import contextlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from tilmach_common.console import counted, say, step
from tilmach_common.media import READER, SPEECH, WAKE_WORD
from tilmach_common.text.inline_tags import strip_tags
from tilmach_recognizer.settings import (
    ReaderOptions,
    ReaderSettings,
    SpeechOptions,
    WakeWordOptions,
)
from tilmach_training.steps.context import TrainingContext
from tilmach_training.steps.step import Given, Step

if TYPE_CHECKING:
    from tilmach_common.neural.training import Run

Write = Callable[[Path], object]

_ENDLESS = 10**6  # epochs


def recognizer_steps(context: TrainingContext) -> list[Step]:
    """Reads and checks the fonts and recordings now, so that a bad one does not waste a run."""
    inputs = context.inputs
    asked = {
        READER: inputs.reader and _reader(context, inputs.reader),
        SPEECH: inputs.speech and _speech(context, inputs.speech),
        WAKE_WORD: inputs.wake_word and _wake_word(context, inputs.wake_word),
    }
    options = {
        READER: Given.READER_OPTIONS,
        SPEECH: Given.SPEECH_OPTIONS,
        WAKE_WORD: Given.WAKE_WORD_OPTIONS,
    }
    steps = []
    for part, write in asked.items():
        if write:
            steps.append(Step(part, [Given.CORPUS, options[part]], write))
        elif inputs.base and inputs.base.has(part):
            steps.append(Step(part, [], partial(inputs.base.copy, part)))
    return steps


def _reader(context: TrainingContext, options: ReaderOptions) -> Write:
    from tilmach_recognizer.pictures.learning.training import PrintShop, train_reader
    from tilmach_recognizer.pictures.tesseract import Tesseract

    inputs = context.inputs
    train, dev = ([pair.raw.source for pair in pairs] for pairs in (inputs.train, inputs.dev))
    with step("Finding fonts") as progress:
        shop = PrintShop(inputs.source, train, dev, options.fonts)
        progress.result = f"{counted(len(shop.printers), 'font')} can print {inputs.source.tag}"

    def write(folder: Path) -> None:
        with _run(context, "reader", options.minutes, _ENDLESS) as run:
            train_reader(shop, Tesseract.installed(inputs.source.tag), run, folder)
        settings = ReaderSettings.load(folder)
        fonts = "fonts" if len(shop.kept) < len(shop.printers) else "text, in the fonts it learnt"
        line = f"  character errors on pages of held-out {fonts}: {settings.error_rate:.2%}"
        if settings.tesseract_error_rate is not None:
            line += f", and Tesseract's {settings.tesseract_error_rate:.2%}"
            if settings.prefers_tesseract:
                line += ". Tesseract will be used where it is installed; try more --ocr-minutes."
        say(line)

    return write


def _speech(context: TrainingContext, options: SpeechOptions) -> Write:
    from tilmach_recognizer.speech.learning.fine_tuning import MOST_EPOCHS
    from tilmach_recognizer.speech.learning.recordings import read_utterances
    from tilmach_recognizer.speech.learning.training import SpeechTraining

    inputs, recordings = context.inputs, options.recordings
    utterances = read_utterances(recordings) if recordings else []
    sentences = [strip_tags(pair.source) for corpus in inputs.memory for pair in corpus.pairs]
    training = SpeechTraining(options.name, inputs.source, sentences, utterances)
    if training.unusable:
        left = counted(training.unusable, "recording")
        say(f"warning: {recordings}: {left} left out, with letters that the model cannot spell")

    def write(folder: Path) -> None:
        with contextlib.ExitStack() as stack:
            run = None
            if utterances and options.minutes:
                shown = _run(context, "speech model", options.minutes, MOST_EPOCHS)
                run = stack.enter_context(shown)
            else:
                stack.enter_context(step("Adding the speech model"))
            outcome = training.write(folder, run)
        if outcome:
            if run and not outcome.is_fine_tuned:
                say("  fine-tuning did not help, so the network is kept as it was")
            say(
                f"  word errors on held-out recordings: {outcome.error_rate:.1%}, and "
                f"{outcome.greedy_error_rate:.1%} without the memory's n-grams"
            )

    return write


def _wake_word(context: TrainingContext, options: WakeWordOptions) -> Write:
    from tilmach_recognizer.speech.learning.wake_word import (
        EPOCHS,
        read_other_speech,
        read_wake_words,
        train_detector,
    )

    words = read_wake_words(options.word)
    others = read_other_speech(options.other_speech, leaving=options.word)

    def write(folder: Path) -> None:
        with _run(context, "wake word", options.minutes, EPOCHS) as run:
            train_detector(words, others, run, folder)

    return write


def _run(
    context: TrainingContext, name: str, minutes: float, epochs: int
) -> "contextlib.AbstractContextManager[Run]":
    from tilmach_training.steps.neural_run import shown_run

    checkpoint = context.workspace.scratch / f"{name}.safetensors"
    return shown_run(name, minutes, epochs, checkpoint, shows_perplexity=False)
