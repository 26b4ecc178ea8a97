"""How often the detector hears its word, and how often it wakes for another.

It uses the Free Spoken Digit Dataset. One digit is the word, and the other nine are other speech.
The test recordings are played in random order as one stream, in faint noise.
"""

import argparse
import tempfile
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

import numpy as np

from harness import print_table
from tilmach_common.neural.training import Run
from tilmach_recognizer.settings import WakeWordOptions
from tilmach_recognizer.speech.audio import RATE
from tilmach_recognizer.speech.learning.recordings import read_sounds
from tilmach_recognizer.speech.learning.wake_word import EPOCHS, train_detector, trimmed
from tilmach_recognizer.speech.wake_word import Detector, Listener

WORDS = 48  # recordings to learn from, with as many of each other digit
TAKES = {"dev": range(12, 25), "test": range(25, 50)}  # of each speaker's 50 of each digit
GAP = RATE  # after each recording
NOISE = 1e-3


class Take(NamedTuple):
    digit: int
    speaker: str
    number: int
    path: Path


def trained(takes: list[Take], word: int, speakers: Collection[str]) -> Detector:
    own = [t for t in takes if t.speaker in speakers and t.number < WORDS // len(speakers)]
    words, others = (
        list(map(trimmed, read_sounds([t.path for t in own if (t.digit == word) == is_word])))
        for is_word in (True, False)
    )
    with tempfile.TemporaryDirectory() as name:
        run = Run(60 * WakeWordOptions.minutes, EPOCHS, Path(name, "checkpoint"))
        train_detector(words, others, run, Path(name))
        return Detector.load(Path(name))


def wakes(detector: Detector, takes: list[Take], word: int) -> list[str]:
    rng, listener = np.random.default_rng(0), Listener(detector)
    takes = [takes[index] for index in rng.permutation(len(takes))]
    woke: dict[bool, list[bool]] = {True: [], False: []}
    for take, sound in zip(takes, read_sounds([t.path for t in takes]), strict=True):
        played = np.pad(sound, (0, GAP)) + rng.normal(0, NOISE, len(sound) + GAP)
        woke[take.digit == word].append(bool(listener.hear(played.astype(np.float32))))
    return [f"{np.mean(own):.1%} of {len(own):,}" for own in woke.values()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--recordings", type=Path, required=True, help="the dataset's folder")
    parser.add_argument("--words", type=int, nargs="+", default=[7, 0, 5])
    parser.add_argument("--part", choices=TAKES, default="test")
    parser.add_argument("--only", choices=("known", "unseen"), help="speakers")
    arguments = parser.parse_args()
    takes = []
    for path in sorted(arguments.recordings.glob("*.wav")):
        digit, speaker, number = path.stem.split("_")
        takes.append(Take(int(digit), speaker, int(number), path))
    speakers, rows = sorted({take.speaker for take in takes}), []
    for turn, word in enumerate(arguments.words):
        unseen = speakers[turn % 3 :: 3]
        for kind, tested in (("known", speakers), ("unseen", unseen)):
            if arguments.only in (None, kind):
                learnt = speakers if kind == "known" else set(speakers) - set(unseen)
                test = [
                    t for t in takes if t.speaker in tested and t.number in TAKES[arguments.part]
                ]
                rows.append([str(word), kind, *wakes(trained(takes, word, learnt), test, word)])
    print_table(["word", "speakers", "found", "false alarms"], rows)


if __name__ == "__main__":
    main()
