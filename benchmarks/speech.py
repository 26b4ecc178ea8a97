"""Word errors on Asterisk's English prompts: the greedy output, and the search with a memory.

Half of the prompts are the memory, a sixth are for tuning, and a third are the test. It needs
Debian's asterisk-core-sounds-en and asterisk-core-sounds-en-wav.
"""

import argparse
import gzip
import random
import tempfile
import time
from pathlib import Path

import numpy as np
import regex
import torch

from harness import print_table
from tilmach_common.neural.training import Run
from tilmach_common.text.languages import get_language
from tilmach_recognizer.search import error_rate, greedy_text
from tilmach_recognizer.speech.audio import RATE
from tilmach_recognizer.speech.learning.fine_tuning import MOST_EPOCHS
from tilmach_recognizer.speech.learning.recordings import LONGEST_UTTERANCE, Utterance, read_sounds
from tilmach_recognizer.speech.learning.training import SpeechTraining
from tilmach_recognizer.speech.pieces import pieces
from tilmach_recognizer.speech.spelling import written_words
from tilmach_recognizer.speech.transcriber import Transcriber

TRANSCRIPTS = Path("/usr/share/doc/asterisk-core-sounds-en/core-sounds-en.txt.gz")
SOUNDS = Path("/usr/share/asterisk/sounds/en_US_f_Allison")
ENGLISH = get_language("en")
# Notes such as "(a beep)", signs, and numbers that can be read out in several ways.
NOT_AS_SPOKEN = regex.compile(r"[][()<>#*@/]|\d{3}|\w\.\w")
GLOSSARY_SIZE = 1_000
NOISE = 0.002  # about 35 decibels below the speech


def prompts() -> list[Utterance]:
    """Each wording once, so that no test prompt is in the memory under another name."""
    found: dict[str, tuple[Path, str]] = {}
    for line in gzip.decompress(TRANSCRIPTS.read_bytes()).decode().splitlines():
        name, _, text = line.partition(":")
        path = SOUNDS / f"{name}.wav"
        if text.strip() and path.exists() and not NOT_AS_SPOKEN.search(text):
            found.setdefault(" ".join(written_words(text, ENGLISH)).lower(), (path, text.strip()))
    paths, texts = zip(*found.values(), strict=True)
    every = map(Utterance, read_sounds(list(paths)), texts)
    return [each for each in every if len(each.samples) <= LONGEST_UTTERANCE * RATE]


def split(every: list[Utterance]) -> dict[str, list[Utterance]]:
    random.Random(0).shuffle(every)
    half, third = len(every) // 2, len(every) // 3
    return {"memory": every[:half], "dev": every[half:-third], "test": every[-third:]}


def joined(transcriber: Transcriber, test: list[Utterance]) -> str:
    rng = np.random.default_rng(0)
    sound = np.concatenate(
        [np.pad(u.samples, (0, int(rng.integers(RATE // 4, 3 * RATE)))) for u in test]
    )
    sound += rng.normal(0, NOISE, len(sound)).astype(np.float32)
    terms = transcriber.terms([])
    return " ".join(
        cue.text for piece in pieces([sound]) for cue in transcriber.cues(*piece, terms)
    )


def rows_for(transcriber: Transcriber, test: list[Utterance], memory: list[str]) -> list[list[str]]:
    words, model = transcriber.speller.words, transcriber.model
    truths = [words(each.text) for each in test]
    known = {word for text in memory for word in words(text)}
    # What a glossary would list: the long words that the memory lacks, among many unspoken ones.
    terms = sorted({word for truth in truths for word in truth if len(word) > 5} - known)
    unspoken = regex.findall(
        r"\b[a-z]{6,}\b", " ".join(map(Path.read_text, Path("docs").glob("*.md")))
    )
    spoken = {word for truth in truths for word in truth}
    unspoken = random.Random(0).sample(sorted(set(unspoken) - spoken), GLOSSARY_SIZE)

    def row(name: str, texts: list[str]) -> list[str]:
        heard = list(map(words, texts))
        found = [
            w in own for own, truth in zip(heard, truths, strict=True) for w in truth if w in terms
        ]
        return [name, f"{error_rate(heard, truths):.1%}", f"{np.mean(found):.0%} of {len(found)}"]

    def searched(glossary: list[str]) -> list[str]:
        ready = transcriber.terms(glossary)
        return [
            " ".join(
                c.text for piece in pieces([u.samples]) for c in transcriber.cues(*piece, ready)
            )
            for u in test
        ]

    greedy = [greedy_text(model.scores(each.samples), transcriber.alphabet) for each in test]
    started = time.perf_counter()
    plain = searched([])
    share = (time.perf_counter() - started) * RATE / sum(len(each.samples) for each in test)
    print(f"{len(test)} prompts, {sum(map(len, truths)):,} words, in {share:.3f} of their time")
    as_one = error_rate([words(joined(transcriber, test))], [[w for t in truths for w in t]])
    return [
        row("greedy", greedy),
        row("with the memory", plain),
        row("and a glossary of other words", searched(unspoken)),
        row("and a glossary that also has the new words", searched(terms + unspoken)),
        ["with the memory, as one recording with pauses and noise", f"{as_one:.1%}", ""],
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--speech", default="facebook/wav2vec2-base-960h")
    parser.add_argument("--part", choices=("dev", "test"), default="test")
    parser.add_argument("--minutes", type=float, default=0, help="to fine-tune on the memory's")
    arguments = parser.parse_args()
    parts = split(prompts())
    memory = [each.text for each in parts["memory"]]
    recordings = parts["memory"] if arguments.minutes else []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run = Run(60 * arguments.minutes, MOST_EPOCHS, folder / "checkpoint")
        SpeechTraining(arguments.speech, ENGLISH, memory, recordings).write(folder, run)
        torch.set_num_threads(1)
        rows = rows_for(Transcriber(folder, ENGLISH), parts[arguments.part], memory)
    print_table(["output", "word errors", "new long words heard"], rows)


if __name__ == "__main__":
    main()
