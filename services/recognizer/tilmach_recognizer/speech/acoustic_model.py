"""Runs a pretrained CTC network, such as wav2vec 2.0 or MMS, with transformers."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from torch import Tensor

from tilmach_common.neural.device import default_device, has_fast_bfloat16
from tilmach_common.neural.hub import load_pretrained
from tilmach_recognizer.search import Scores
from tilmach_recognizer.speech.audio import RATE, Samples

_SHORTEST = RATE // 10  # samples that the convolutions need


class AcousticModel:
    """A network whose outputs are the labels of its folder's alphabet."""

    def __init__(self, network: Any, *, normalises: bool) -> None:
        self.network, self._normalises = network.eval(), normalises

    @classmethod
    def load(cls, folder: Path, *, normalises: bool) -> "AcousticModel":
        device = default_device()
        precision = torch.bfloat16 if has_fast_bfloat16(device) else torch.float32
        network = load_pretrained(
            transformers.AutoModelForCTC,
            str(folder.resolve()),
            use_safetensors=True,
            dtype=precision,
        )
        return cls(network.to(device), normalises=normalises)

    def log_probabilities(self, samples: Samples) -> Tensor:
        """[frames, labels]."""
        if self._normalises:
            samples = (samples - samples.mean()) / np.sqrt(samples.var() + np.float32(1e-7))
        padded = np.pad(samples, (0, max(0, _SHORTEST - len(samples))))
        inputs = torch.from_numpy(padded).to(self.network.device, self.network.dtype)
        logits: Tensor = self.network(inputs[None]).logits[0]
        return logits.float().log_softmax(dim=1)

    def scores(self, samples: Samples) -> Scores:
        with torch.inference_mode():
            return self.log_probabilities(samples).cpu().numpy()

    @property
    def frame_seconds(self) -> float:
        return float(self.network.config.inputs_to_logits_ratio / RATE)
