"""Decodes sound, a little at a time, into one channel at the rate that the networks hear."""

import contextlib
import os
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np
import soundfile
import soxr
from numpy.typing import NDArray

from tilmach_common.errors import InvalidInputError

Samples = NDArray[np.float32]  # from -1 to 1

RATE = 16_000
LOWEST_RATE, HIGHEST_RATE = 8_000, 192_000
LEVEL_STEP = RATE // 50  # samples that have one level
SILENCE = -65.0  # decibels below full scale

_BLOCK_VALUES = 1 << 18
_TRAILER_BYTES = 4_096  # of tags, that may follow the sound


class Resampler:
    """Converts a stream to `RATE`, with no seams between its parts."""

    def __init__(self, rate: int) -> None:
        if not LOWEST_RATE <= rate <= HIGHEST_RATE:
            raise InvalidInputError(
                f"the sample rate is {rate:,} Hz, and must be from {LOWEST_RATE:,} to "
                f"{HIGHEST_RATE:,}"
            )
        self._stream = soxr.ResampleStream(rate, RATE, 1)

    def __call__(self, samples: Samples, *, is_last: bool = False) -> Samples:
        resampled: Samples = self._stream.resample_chunk(samples, is_last)
        return resampled


class Recording:
    """A sound file."""

    def __init__(self, file: BinaryIO) -> None:
        with _decoding():
            self._sound = soundfile.SoundFile(file)
        self._file = file
        self._resampler, self._heard = Resampler(self._sound.samplerate), 0

    @property
    def seconds(self) -> float:
        """As its header says."""
        return float(self._sound.frames / self._sound.samplerate)

    @property
    def progress(self) -> float:
        return min(1.0, self._heard / max(1, self._sound.frames))

    def blocks(self) -> Iterator[Samples]:
        size = max(1, _BLOCK_VALUES // self._sound.channels)
        with self._sound, _decoding():
            while len(block := self._sound.read(size, "float32", always_2d=True)):
                self._heard += len(block)
                yield self._resampler(_mixed(np.nan_to_num(block, posinf=0, neginf=0)))
            self._check_end()
            yield self._resampler(np.zeros(0, np.float32), is_last=True)

    def _check_end(self) -> None:
        """The decoder stops without a word at the end of the first of several joined files."""
        reached, size = self._file.tell(), self._file.seek(0, os.SEEK_END)
        if self._sound.format in ("OGG", "MP3") and size - reached > _TRAILER_BYTES + size / 50:
            seconds = self._heard / self._sound.samplerate
            raise InvalidInputError(
                f"only its first {seconds:.0f} seconds can be decoded. "
                "If it was joined from several files, convert it to FLAC."
            )


def _mixed(channels: Samples) -> Samples:
    """Channels in opposite phase would cancel, and then the loudest is taken alone."""
    mean, powers = channels.mean(axis=1), channels.var(axis=0)
    return mean if mean.var() >= powers.mean() / 20 else channels[:, powers.argmax()].copy()


def levels(samples: Samples) -> Samples:
    """The loudness of each whole step, in decibels below full scale."""
    steps = samples[: len(samples) // LEVEL_STEP * LEVEL_STEP].reshape(-1, LEVEL_STEP)
    return 10 * np.log10(steps.var(axis=1) + np.float32(1e-10))


@contextlib.contextmanager
def _decoding() -> Iterator[None]:
    try:
        yield
    except soundfile.LibsndfileError:
        raise InvalidInputError(
            "the recording is damaged, or is not WAV, FLAC, Ogg, Opus or MP3", reason="damaged_file"
        ) from None
