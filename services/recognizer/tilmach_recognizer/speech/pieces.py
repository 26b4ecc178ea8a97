"""Cuts sound of any length into pieces that a speech model can hear at once."""

from collections.abc import Iterable, Iterator

import numpy as np

from tilmach_recognizer.speech.audio import LEVEL_STEP, RATE, SILENCE, Samples, levels

# The network's time grows with the square of a piece's length.
LONGEST_PIECE, _SHORTEST_PIECE = 16 * RATE, 4 * RATE
# In steps of level.
_QUIET_STEPS = 20  # over which the quietest place is sought
_PAUSE, _MARGIN, _SHORTEST_SOUND = 30, 10, 5
_SPEECH_RANGE = 25.0  # decibels below the loudest, within which all sound may be speech
_LEAST_RANGE = 6.0  # decibels between a piece's loud and quiet parts


def is_silent(piece: Samples) -> bool:
    """Steady noise and a steady tone count as silence."""
    loudness = levels(piece)
    return not len(loudness) or bool(loudness.max() < max(SILENCE, loudness.min() + _LEAST_RANGE))


def utterances(piece: Samples) -> list[slice]:
    """The stretches between its pauses. A network mishears speech that is lost in silence."""
    if is_silent(piece):
        return []
    loudness = levels(piece)
    room = np.percentile(loudness, 5)
    least = max(SILENCE, min(room + _LEAST_RANGE, loudness.max() - _SPEECH_RANGE))
    if np.percentile(loudness, 30) < room + _LEAST_RANGE:  # so that level is the room's for sure
        least = max(SILENCE, room + _LEAST_RANGE)
    loud = np.flatnonzero(loudness >= least)
    runs = np.split(loud, np.flatnonzero(np.diff(loud) > _PAUSE) + 1)
    return [
        slice(max(0, run[0] - _MARGIN) * LEVEL_STEP, (run[-1] + 1 + _MARGIN) * LEVEL_STEP)
        for run in map(np.ndarray.tolist, runs)
        if len(run) >= _SHORTEST_SOUND
    ]


def piece_length(samples: Samples) -> int:
    """Where to cut sound that is longer than a piece: in its quietest moment."""
    loudness = levels(samples[_SHORTEST_PIECE:LONGEST_PIECE])
    sums = np.convolve(np.maximum(loudness, SILENCE), np.hanning(_QUIET_STEPS), "valid")
    last_quietest = len(sums) - 1 - int(sums[::-1].argmin())
    return _SHORTEST_PIECE + (last_quietest + _QUIET_STEPS // 2) * LEVEL_STEP


def pieces(blocks: Iterable[Samples]) -> Iterator[tuple[Samples, int]]:
    """Each with the sample at which it starts. Only one is in memory at a time."""
    held, start = np.zeros(0, np.float32), 0
    for block in blocks:
        held = np.concatenate((held, block))
        while len(held) > LONGEST_PIECE:
            length = piece_length(held)
            yield held[:length], start
            held, start = held[length:], start + length
    yield held, start
