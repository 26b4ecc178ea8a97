"""Hears a wake word in a stream: a spectrogram, a convolution and two one-way GRU layers."""

from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from torch import Tensor, nn

from tilmach_common.neural.device import run_recurrent
from tilmach_recognizer.settings import WEIGHTS
from tilmach_recognizer.speech.audio import RATE, Samples

_WINDOW, _HOP = 512, 160  # samples
_BANDS = 32
_LOWEST, _HIGHEST = 100, 3_700  # Hz; a telephone's, so that every microphone sounds alike
_KERNEL, _STRIDE = 12, 4  # frames of the spectrogram
_WIDTH = 96
_FLOOR = 1e-4  # of a band's power, below which all is silence

STEP = _HOP * _STRIDE  # samples between two outputs
SPAN = _WINDOW + _HOP * (_KERNEL - 1)  # samples that the first output needs

_THRESHOLD = 0.3
_REST_STEPS = 25  # after a detection, in which there is no other


class Detector(nn.Module):
    """Its output at each step is the logit that the word has just ended."""

    def __init__(self) -> None:
        super().__init__()
        self.convolution = nn.Linear(_BANDS * _KERNEL, _WIDTH)
        self.norm = nn.LayerNorm(_WIDTH)
        self.recurrent = nn.GRU(_WIDTH, _WIDTH, 2, batch_first=True, dropout=0.1)
        self.output = nn.Linear(_WIDTH, 1)

    @classmethod
    def load(cls, folder: Path) -> "Detector":
        detector = cls()
        detector.load_state_dict(safetensors.torch.load_file(folder / WEIGHTS))
        return detector.eval()

    def forward(self, spectrogram: Tensor, state: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """[batch, frames, bands] to [batch, steps], and the state to go on from."""
        patches = spectrogram.unfold(1, _KERNEL, _STRIDE).flatten(2)
        # Without its mean, a patch is the same at any loudness.
        inputs = self.norm(self.convolution(patches - patches.mean(dim=2, keepdim=True))).relu()
        with torch.autocast("cpu", enabled=False):
            hidden, state = run_recurrent(self.recurrent, inputs.float(), state)
        return self.output(hidden)[..., 0].float(), state


def spectrogram(samples: Tensor) -> Tensor:
    """[batch, samples] to [batch, frames, bands] of log power, on the mel scale."""
    with torch.autocast("cpu", enabled=False):
        spectra = torch.fft.rfft(samples.unfold(1, _WINDOW, _HOP) * _TAPER)
        power = torch.view_as_real(spectra[..., : len(_MEL_FILTERS)]).square().sum(dim=-1)
        return (power @ _MEL_FILTERS + _FLOOR).log() / 4


def _mel_filters() -> Tensor:
    mels = np.log1p(np.fft.rfftfreq(_WINDOW, 1 / RATE)[: _WINDOW // 4] / 700)
    lowest, highest = np.log1p(np.array([_LOWEST, _HIGHEST]) / 700)
    centres, step = np.linspace(lowest, highest, _BANDS, retstep=True)
    return torch.from_numpy(np.maximum(0, 1 - np.abs(mels[:, None] - centres) / step)).float()


_TAPER, _MEL_FILTERS = torch.hann_window(_WINDOW), _mel_filters()


class Listener:
    """Runs a detector over one stream. How the stream is cut into parts changes nothing."""

    def __init__(self, detector: Detector) -> None:
        self._detector = detector
        self._held = np.zeros(SPAN - STEP, np.float32)
        self._state: Tensor | None = None
        self._steps, self._rested_at = 0, 0

    def hear(self, samples: Samples) -> list[int]:
        """The samples, counted from the stream's start, at which the word was detected."""
        self._held = np.concatenate((self._held, samples))
        if len(self._held) < SPAN:
            return []
        with torch.inference_mode():
            inputs = spectrogram(torch.from_numpy(self._held)[None])
            logits, self._state = self._detector(inputs, self._state)
        detections = []
        for probability in logits[0].sigmoid().tolist():
            self._steps += 1
            if probability >= _THRESHOLD and self._steps >= self._rested_at:
                detections.append(self._steps * STEP)
                self._rested_at = self._steps + _REST_STEPS
        self._held = self._held[logits.shape[1] * STEP :]
        return detections
