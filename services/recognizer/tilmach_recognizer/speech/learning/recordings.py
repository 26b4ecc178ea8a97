"""Reads the folders of recordings that training learns from."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from tilmach_common.errors import InvalidInputError
from tilmach_common.media import RECORDING_SUFFIXES
from tilmach_common.text.lines import read_lines
from tilmach_recognizer.speech.audio import RATE, SILENCE, Recording, Samples, levels

LONGEST_UTTERANCE = 30  # seconds
_LEAST_UTTERANCES = 5
_MOST_HOURS = 20  # of a folder, which is held in memory


class Utterance(NamedTuple):
    """A recording with what is said in it."""

    samples: Samples
    text: str


def recordings_in(folder: Path, least: int) -> list[Path]:
    if not folder.is_dir():
        raise InvalidInputError(f"{folder} is not a folder")
    paths = sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in RECORDING_SUFFIXES and not path.name.startswith(".")
    )
    if len(paths) < least:
        raise InvalidInputError(
            f"{folder} has {len(paths)} recordings ({' '.join(RECORDING_SUFFIXES)}), "
            f"and needs at least {least}"
        )
    return paths


def read_sounds(paths: list[Path], longest: float = 3_600) -> list[Samples]:
    """Each must be audible, and at most `longest` seconds."""
    sounds, total = [], 0
    for path in paths:
        try:
            sounds.append(_read(path, longest))
        except InvalidInputError as error:
            raise InvalidInputError(f"{path}: {error}") from None
        if (total := total + len(sounds[-1])) > _MOST_HOURS * 3_600 * RATE:
            raise InvalidInputError(f"{path.parent} has more than {_MOST_HOURS} hours of sound")
    return sounds


def read_utterances(folder: Path) -> list[Utterance]:
    """Each recording's words are in a text file of the same name."""
    paths, texts = recordings_in(folder, _LEAST_UTTERANCES), []
    files = {p.with_suffix(""): p for p in folder.rglob("*") if p.suffix.lower() == ".txt"}
    for path in paths:
        if not (file := files.get(path.with_suffix(""))):
            raise InvalidInputError(f"{path} has no transcript. Write it in {path.stem}.txt.")
        texts.append(" ".join(" ".join(read_lines(file)).split()))
        if not texts[-1]:
            raise InvalidInputError(f"{file} is empty")
    return list(map(Utterance, read_sounds(paths, LONGEST_UTTERANCE), texts))


def _read(path: Path, longest: float) -> Samples:
    with path.open("rb") as file:
        recording = Recording(file)
        if recording.seconds > longest:
            raise InvalidInputError(
                f"it lasts {recording.seconds:.1f} seconds, and the limit is {longest:,}"
            )
        samples = np.concatenate(list(recording.blocks()))
    if levels(samples).max(initial=SILENCE) <= SILENCE:
        raise InvalidInputError("it is silent")
    return samples
