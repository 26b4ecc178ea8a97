"""Sounds for the recognizer's tests. The wake word is a rising whistle, which is quickly learnt."""

import gzip
import io
from pathlib import Path

import numpy as np
import soundfile

from tilmach_recognizer.speech.audio import RATE, Recording

PROMPTS = Path("/usr/share/asterisk/sounds/en_US_f_Allison")
TRANSCRIPTS = Path("/usr/share/doc/asterisk-core-sounds-en/core-sounds-en.txt.gz")
SPEECH_MODEL = "facebook/wav2vec2-base-960h"


def whistle(start, end, seconds=0.5):
    pitch = np.linspace(start, end, int(seconds * RATE))
    return (0.3 * np.sin(2 * np.pi * pitch.cumsum() / RATE)).astype(np.float32)


def wake_word(seed):
    return whistle(*np.array([600, 2400]) * np.random.default_rng(seed).uniform(0.9, 1.1))


def quiet(seconds):
    return np.random.default_rng(0).normal(0, 2e-4, int(seconds * RATE)).astype(np.float32)


def prompt(name):
    with (PROMPTS / f"{name}.wav").open("rb") as file:
        return np.concatenate(list(Recording(file).blocks()))


def voicemail_prompts():
    """Enough words for the search to trust its n-grams."""
    lines = gzip.decompress(TRANSCRIPTS.read_bytes()).decode().splitlines()
    return [line.partition(":")[2].strip() for line in lines if line.startswith(("vm-", "dir-"))]


def sound_file(*sounds, kind="WAV", rate=RATE, **options):
    soundfile.write(file := io.BytesIO(), np.concatenate(sounds), rate, format=kind, **options)
    return file.getvalue()


def raw_parts(*sounds, size=3_200):
    data = (np.concatenate(sounds) * 32_767).astype("<i2").tobytes()
    return [data[start : start + size] for start in range(0, len(data), size)]
