"""Goes on training a pretrained CTC network on a user's recordings."""

from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from tilmach_common.neural.device import default_device
from tilmach_common.neural.training import Run, Schedule, Trainer
from tilmach_recognizer.search import BLANK
from tilmach_recognizer.speech.acoustic_model import AcousticModel
from tilmach_recognizer.speech.audio import Samples

MOST_EPOCHS = 30

_UTTERANCES = 3  # in a step. They are run one by one, since padding misleads these networks.
_LAYERS_RATE, _ADAPTERS_RATE = 1e-4, 1e-3


class Example(NamedTuple):
    """A recording, and its words as labels."""

    samples: Samples
    labels: list[int]


def fine_tune(
    model: AcousticModel, train: Sequence[Example], dev: Sequence[Example], run: Run
) -> bool:
    """Leaves the network at its best on dev, and on the CPU. Returns whether it got better."""
    task = _Task(model, train, dev)
    first = {name: each.clone() for name, each in task.network.state_dict().items()}
    with torch.no_grad():
        first_loss = task.dev_loss()
    history = Trainer(task, Schedule(task.learning_rate, weight_decay=0.0), run).train()
    if not (is_better := min(history.dev_losses) < first_loss):
        task.network.load_state_dict(first)
    model.network.cpu()
    return is_better


class _Task:
    """Its `network` is only the parts that learn, which keeps the checkpoints small."""

    def __init__(
        self, model: AcousticModel, train: Sequence[Example], dev: Sequence[Example]
    ) -> None:
        self._model, self._train, self._dev = model, train, dev
        whole = model.network.to(default_device()).requires_grad_(False)
        layers = whole.base_model.encoder.layers
        adapters = list(filter(None, (getattr(layer, "adapter_layer", None) for layer in layers)))
        self.network = nn.ModuleList([whole.lm_head, *(adapters or layers)]).requires_grad_(True)
        self.learning_rate = _ADAPTERS_RATE if adapters else _LAYERS_RATE
        self.steps_per_epoch = -(-len(train) // _UTTERANCES)

    def hidden_matrices(self) -> list[nn.Parameter]:
        return []

    def losses(self, epoch: int, skip: int) -> Iterator[Tensor]:
        order = np.random.default_rng(epoch).permutation(len(self._train))
        for batch in np.array_split(order, self.steps_per_epoch)[skip:]:
            yield torch.stack([self._loss(self._train[index]) for index in batch]).mean()

    def dev_loss(self) -> float:
        return fmean(self._loss(example).item() for example in self._dev)

    def _loss(self, example: Example) -> Tensor:
        scores = self._model.log_probabilities(example.samples)
        labels = torch.tensor(example.labels, device=scores.device)
        sizes = torch.tensor(len(scores)), torch.tensor(len(labels))
        return nn.functional.ctc_loss(scores, labels, *sizes, BLANK, zero_infinity=True)
