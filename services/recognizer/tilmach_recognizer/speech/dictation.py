"""Follows a microphone, and writes down what is said between the wake word and a pause."""

from collections import deque

import numpy as np

from tilmach_common import limits
from tilmach_common.errors import InvalidInputError
from tilmach_common.v1.recognizer_pb2 import Cue, DictateResponse
from tilmach_recognizer.speech.audio import LEVEL_STEP, RATE, SILENCE, Resampler, Samples, levels
from tilmach_recognizer.speech.pieces import LONGEST_PIECE, piece_length
from tilmach_recognizer.speech.transcriber import Terms, Transcriber
from tilmach_recognizer.speech.wake_word import STEP, Listener

# In samples.
_PAUSE, _PATIENCE = 6 * RATE // 5, 5 * RATE  # of quiet that ends it: after speech, and before any
_LONGEST = 120 * RATE  # so that a radio in the room does not keep it awake
_WORD_END = RATE // 5  # after the detection, in which sound may still be the wake word's
_QUIET_AFTER = RATE // 2  # that is given to the network with the speech

_ROOM_STEPS = 10 * RATE // LEVEL_STEP  # over which the room's own level is measured
_ABOVE_ROOM = 10.0  # decibels


class Dictation:
    """One stream. While it is asleep, it keeps no sound but the detector's last moment."""

    def __init__(self, listener: Listener, transcriber: Transcriber, terms: Terms) -> None:
        self._listener, self._transcriber, self._terms = listener, transcriber, terms
        self._unheard = np.zeros(0, np.float32)
        self._room: deque[float] = deque(maxlen=_ROOM_STEPS)
        self._speech: list[Samples] = []
        # Samples from the stream's start.
        self._now = self._woke_at = self._last_spoken = 0
        self.is_awake = False

    def hear(self, samples: Samples) -> list[Cue]:
        self._unheard = np.concatenate((self._unheard, samples))
        whole = len(self._unheard) // STEP * STEP
        heard, self._unheard = self._unheard[:whole], self._unheard[whole:]
        detections, cues = self._listener.hear(heard), []
        for step in heard.reshape(-1, STEP):
            self._now += STEP
            loudness = levels(step)
            self._room.extend(loudness.tolist())
            if self.is_awake:
                cues += self._take(step, float(loudness.max()))
            elif self._now in detections:
                self.is_awake, self._woke_at = True, self._now
        return cues

    def finish(self) -> list[Cue]:
        """Goes back to sleep."""
        has_spoken = self.is_awake and self._last_spoken > self._woke_at
        quiet = max(0, self._now - self._last_spoken - _QUIET_AFTER)
        cues = self._transcribe(len(self._speech) * STEP - quiet) if has_spoken else []
        self._speech, self.is_awake = [], False
        return cues

    def _take(self, step: Samples, loudness: float) -> list[Cue]:
        self._speech.append(step)
        is_loud = loudness > max(SILENCE, np.percentile(self._room, 10)) + _ABOVE_ROOM
        if is_loud and self._now > self._woke_at + _WORD_END:
            self._last_spoken = self._now
        end = self._last_spoken + _PAUSE
        if self._last_spoken <= self._woke_at:
            end = self._woke_at + _PATIENCE
        if self._now >= min(end, self._woke_at + _LONGEST):
            return self.finish()
        if len(self._speech) * STEP > LONGEST_PIECE:
            return self._transcribe(piece_length(np.concatenate(self._speech)))
        return []

    def _transcribe(self, length: int) -> list[Cue]:
        """Takes so many samples, in whole steps, from the start of the speech."""
        start, steps = self._now - len(self._speech) * STEP, max(0, length // STEP)
        piece, self._speech = self._speech[:steps], self._speech[steps:]
        return self._transcriber.cues(np.concatenate(piece), start, self._terms) if piece else []


class Microphone:
    """Takes a dictation's sound as recognizer.proto has it."""

    def __init__(self, dictation: Dictation, rate: int) -> None:
        self._dictation, self._rate = dictation, rate or RATE
        self._resampler, self._odd_byte = Resampler(self._rate), b""

    def hear(self, audio: bytes) -> DictateResponse:
        if len(audio) > 2 * self._rate * limits.MAX_DICTATED_SECONDS:
            seconds = limits.MAX_DICTATED_SECONDS
            raise InvalidInputError(f"a message may have at most {seconds} seconds of sound")
        audio = self._odd_byte + audio  # a pipe may be read in the middle of a sample
        self._odd_byte = audio[len(audio) // 2 * 2 :]
        samples = np.frombuffer(audio, "<i2", len(audio) // 2) / np.float32(2**15)
        cues = self._dictation.hear(self._resampler(samples))
        return DictateResponse(awake=self._dictation.is_awake, cues=cues)

    def close(self) -> DictateResponse:
        cues = self._dictation.hear(self._resampler(np.zeros(0, np.float32), is_last=True))
        return DictateResponse(cues=cues + self._dictation.finish())
