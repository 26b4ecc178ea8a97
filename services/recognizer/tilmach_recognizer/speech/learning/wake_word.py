"""Trains the wake word's detector on clips that it mixes from a few recordings."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from tilmach_common.errors import InvalidInputError
from tilmach_common.neural.loss_plot import save_history
from tilmach_common.neural.training import Run, Schedule, Trainer, serialise
from tilmach_recognizer.settings import WEIGHTS
from tilmach_recognizer.speech.audio import LEVEL_STEP, RATE, Samples, levels
from tilmach_recognizer.speech.learning.recordings import read_sounds, recordings_in
from tilmach_recognizer.speech.wake_word import SPAN, STEP, Detector, spectrogram

EPOCHS = 12

_SCHEDULE = Schedule(learning_rate=4e-3, weight_decay=0.1, averaged_share=0.1)
_CLIP, _CLIPS = 3 * RATE, 24  # samples, and clips in a batch
_DEV_BATCHES = 4
# In steps after the word's end. One step of label among hundreds would teach too little.
_HELD_ON = 6
_UNJUDGED = 4  # on both sides of those, since the end of a word is not exact
_WORD_SHARE, _DECOY_SHARE = 0.3, 0.12  # of what is said in a clip
_WORD_RANGE = 30  # decibels below its peak at which a recording's word begins and ends
_FORMANT_SHIFT = 1.0  # bands
_LEAST_WORDS = 10
# In seconds.
_SHORTEST_WORD, _LONGEST_WORD, _LONGEST_RECORDING = 0.1, 1.5, 10
_LEAST_OTHER_SPEECH = 30
_NOISE_SECONDS = 20


def read_wake_words(folder: Path) -> list[Samples]:
    paths = recordings_in(folder, _LEAST_WORDS)
    words = list(map(trimmed, read_sounds(paths, _LONGEST_RECORDING)))
    for path, word in zip(paths, words, strict=True):
        if not _SHORTEST_WORD <= len(word) / RATE <= _LONGEST_WORD:
            raise InvalidInputError(
                f"{path} has {len(word) / RATE:.2f} seconds of sound. It should have the wake word "
                f"once, in {_SHORTEST_WORD} to {_LONGEST_WORD} seconds, and nothing else."
            )
    return words


def read_other_speech(folder: Path, *, leaving: Path) -> list[Samples]:
    """In stretches of a few seconds, so that a long recording counts for more than a short one."""
    paths = [
        p for p in recordings_in(folder, 1) if not p.resolve().is_relative_to(leaving.resolve())
    ]
    sounds = list(map(trimmed, read_sounds(paths)))
    if (seconds := sum(map(len, sounds)) / RATE) < _LEAST_OTHER_SPEECH:
        raise InvalidInputError(
            f"{folder} has {seconds:.0f} seconds of speech besides the wake word, and needs at "
            f"least {_LEAST_OTHER_SPEECH}"
        )
    return [part for each in sounds for part in np.array_split(each, 1 + len(each) // (2 * RATE))]


def trimmed(samples: Samples) -> Samples:
    """Without the quiet before and after, and at one loudness."""
    loudness = levels(samples)
    floor = min(np.percentile(loudness, 5) + 6, loudness.max() - 12)
    loud = np.flatnonzero(loudness > max(loudness.max() - _WORD_RANGE, floor))
    return samples[loud[0] * LEVEL_STEP : (loud[-1] + 1) * LEVEL_STEP] / 10 ** (loudness.max() / 20)


def train_detector(
    words: Sequence[Samples], others: Sequence[Samples], run: Run, folder: Path
) -> None:
    """`others` is speech without the word. All must be `trimmed`."""
    torch.manual_seed(0)
    task = _Task(words, others)
    save_history(Trainer(task, _SCHEDULE, run).train(), "wake word", folder)
    (folder / WEIGHTS).write_bytes(serialise(task.network.state_dict()))


class _Task:
    """It stays on the CPU, where the mixing is, which is most of the work."""

    steps_per_epoch = 200

    def __init__(self, words: Sequence[Samples], others: Sequence[Samples]) -> None:
        self.network, self._words, self._others = Detector(), words, others
        rng = np.random.default_rng(0)
        self._noises = [_noise(slope, rng) for slope in (0, 0.5, 1)]
        self._dev = [self._batch(rng) for _ in range(_DEV_BATCHES)]

    def hidden_matrices(self) -> list[nn.Parameter]:
        return [each for each in self.network.parameters() if each.ndim == 2 and len(each) > 1]

    def losses(self, epoch: int, skip: int) -> Iterator[Tensor]:
        state = None  # carried on, so that the network learns to listen without end
        for step in range(skip, self.steps_per_epoch):
            inputs, labels = self._batch(np.random.default_rng((epoch, step)))
            logits, state = self.network(inputs, state if step % 8 else None)
            state = state.detach()
            yield _loss(logits, labels)

    def dev_loss(self) -> float:
        return float(np.mean([_loss(self.network(x)[0], y).item() for x, y in self._dev]))

    def _batch(self, rng: Generator) -> tuple[Tensor, Tensor]:
        clips, labels = zip(*(self._clip(rng) for _ in range(_CLIPS)), strict=True)
        inputs = spectrogram(torch.from_numpy(np.stack(clips)))
        return _recoloured(inputs, rng), torch.from_numpy(np.stack(labels))

    def _clip(self, rng: Generator) -> tuple[Samples, Samples]:
        """Sound, and for each step 1, 0, or NaN if either is right."""
        clip, labels = np.zeros(_CLIP, np.float32), np.zeros((_CLIP - SPAN) // STEP + 1, np.float32)
        loudness, place = 10 ** rng.uniform(-2.2, -0.5), int(rng.uniform(0, 0.4) * RATE)
        while True:
            is_word = rng.random() < _WORD_SHARE
            said = _at_speed(_one_of(self._words, rng) if is_word else self._other(rng), rng)
            if (end := place + len(said)) > _CLIP - (_HELD_ON + _UNJUDGED) * STEP * is_word:
                break
            clip[place:end] += said * loudness * rng.uniform(0.5, 1.5)
            if is_word:
                step = max(0, (end - SPAN) // STEP + 1)
                labels[max(0, step - _UNJUDGED) : step + _HELD_ON + _UNJUDGED] = np.nan
                labels[step : step + _HELD_ON] = 1
            place = end + int(rng.choice((0.1, 0.7)) * rng.random() * RATE)
        if rng.random() < 0.3:  # an echo
            delay = rng.integers(RATE // 200, RATE // 15)
            clip[delay:] += clip[:-delay] * np.float32(rng.uniform(0.1, 0.5))
        if rng.random() < 0.2:  # somebody else in the room
            voice = np.resize(_one_of(self._others, rng)[::-1], _CLIP)
            clip += voice * np.float32(loudness * 10 ** rng.uniform(-1.7, -0.8))
        if rng.random() < 0.85:
            noise, start = _one_of(self._noises, rng), rng.integers(_NOISE_SECONDS * RATE - _CLIP)
            clip += noise[start : start + _CLIP] * np.float32(
                loudness * 10 ** rng.uniform(-2.7, -0.6)
            )
        return clip, labels

    def _other(self, rng: Generator) -> Samples:
        """Other speech, or a decoy in the word's own voice, so that the voice is no clue."""
        word, other = _one_of(self._words, rng), _one_of(self._others, rng)
        if rng.random() > _DECOY_SHARE / (1 - _WORD_SHARE):
            start = rng.integers(max(1, len(other) - RATE))
            return other[start : start + RATE]
        part = int(len(word) * rng.uniform(0.25, 0.45))
        decoys = (word[::-1],), (word[:part], other[-part:]), (other[:part], word[-part:])
        return np.concatenate(decoys[rng.integers(len(decoys))])


def _one_of(sounds: Sequence[Samples], rng: Generator) -> Samples:
    return sounds[int(rng.integers(len(sounds)))]


def _at_speed(samples: Samples, rng: Generator) -> Samples:
    """Changes the rhythm, the pitch and the formants too, which makes another speaker."""
    for _ in range(rng.integers(3)):  # some sounds are held for longer, or hurried over
        start, length = int(rng.integers(len(samples))), int(rng.uniform(0, 0.15) * len(samples))
        resumed = start + length if rng.random() < 0.5 else max(0, start - length)
        samples = np.concatenate((samples[:start], samples[resumed:]))
    scale = rng.uniform(0.8, 1.25)
    wave = torch.from_numpy(samples.copy())[None, None]
    return nn.functional.interpolate(wave, scale_factor=scale, mode="linear")[0, 0].numpy()


def _noise(slope: float, rng: Generator) -> Samples:
    """White, pink or brown."""
    spectrum = np.fft.rfft(rng.standard_normal(_NOISE_SECONDS * RATE))
    noise = np.fft.irfft(
        spectrum / (np.fft.rfftfreq(_NOISE_SECONDS * RATE, 1 / RATE) + 50) ** slope
    )
    return (noise / noise.std()).astype(np.float32)


def _recoloured(inputs: Tensor, rng: Generator) -> Tensor:
    """Another throat and another microphone for each clip, with a few bands blurred out."""
    count = inputs.shape[2]
    shifts = rng.normal(0, _FORMANT_SHIFT, (len(inputs), 4))
    moved = np.arange(count) + [
        np.interp(range(count), np.linspace(0, count, 4), s) for s in shifts
    ]
    mixing = np.maximum(
        0, 1 - np.abs(moved.clip(0, count - 1)[:, None] - np.arange(count)[:, None])
    )
    inputs = (inputs @ torch.from_numpy(mixing).float()).float()
    bands = np.linspace(0, np.pi, inputs.shape[2])
    curves = rng.normal(0, 0.2, (len(inputs), 4)) @ np.cos(np.arange(1, 5)[:, None] * bands)
    inputs = inputs + torch.from_numpy(curves).float()[:, None]
    for clip in inputs:
        start = rng.integers(len(bands))
        clip[:, start : start + rng.integers(5)] = clip.mean(dim=1, keepdim=True)
    return inputs


def _loss(logits: Tensor, labels: Tensor) -> Tensor:
    judged = ~labels.isnan()
    return nn.functional.binary_cross_entropy_with_logits(logits[judged], labels[judged])
