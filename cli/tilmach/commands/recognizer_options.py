"""The options of `tilmach train` that let a model read pictures and hear speech."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tilmach_common.errors import InvalidInputError
from tilmach_common.extras import require_extra
from tilmach_common.media import SPEECH
from tilmach_recognizer.settings import ReaderOptions, SpeechOptions, WakeWordOptions

if TYPE_CHECKING:
    from tilmach_training.steps.base_model import BaseModel
    from tilmach_training.steps.inputs import Inputs


def _folder(text: str) -> Any:
    return typer.Option(metavar="FOLDER", help=text)


@dataclass(frozen=True)
class RecognizerOptions:
    """As the user gave them."""

    ocr: Annotated[Path | None, _folder("Also train a reader of scans, in these fonts.")] = None
    ocr_minutes: Annotated[float, typer.Option(min=0.001, help="Its time budget.")] = (
        ReaderOptions.minutes
    )
    speech: Annotated[
        str | None,
        typer.Option(metavar="NAME_OR_FOLDER", help="A Hugging Face CTC model, to hear speech."),
    ] = None
    recordings: Annotated[
        Path | None, _folder("Fine-tune it on these, each with its words in a .txt file.")
    ] = None
    speech_minutes: Annotated[
        float, typer.Option(min=0, help="For so long. With 0, they only tune its search.")
    ] = SpeechOptions.minutes
    wake_word: Annotated[
        Path | None, _folder("A few dozen recordings of a word that starts dictation.")
    ] = None
    other_speech: Annotated[Path | None, _folder("Recordings of speech without that word.")] = None
    wake_word_minutes: Annotated[float, typer.Option(min=0.001, help="At most.")] = (
        WakeWordOptions.minutes
    )

    def check(self, base: "BaseModel | None") -> None:
        needs = {
            "--ocr-minutes needs --ocr": (self.ocr_minutes != ReaderOptions.minutes, self.ocr),
            "--recordings needs --speech, also with --from": (self.recordings, self.speech),
            "--speech-minutes needs --recordings": (
                self.speech_minutes != SpeechOptions.minutes,
                self.recordings,
            ),
            "--wake-word needs --other-speech": (self.wake_word, self.other_speech),
            "--other-speech needs --wake-word": (self.other_speech, self.wake_word),
            "--wake-word needs --speech, to write down what follows the word": (
                self.wake_word,
                self.speech or (base and base.has(SPEECH)),
            ),
        }
        for message, (given, needed) in needs.items():
            if given and not needed:
                raise InvalidInputError(message)
        if self.ocr or self.speech or self.wake_word:
            require_extra("reading scans or speech", "recognizer")

    def added_to(self, inputs: "Inputs") -> "Inputs":
        if self.ocr:
            inputs = replace(inputs, reader=ReaderOptions(self.ocr, self.ocr_minutes))
        if self.speech:
            speech = SpeechOptions(self.speech, self.recordings, self.speech_minutes)
            inputs = replace(inputs, speech=speech)
        if self.wake_word and self.other_speech:
            word = WakeWordOptions(self.wake_word, self.other_speech, self.wake_word_minutes)
            inputs = replace(inputs, wake_word=word)
        return inputs
