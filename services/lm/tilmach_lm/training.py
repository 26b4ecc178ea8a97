"""Trains a language model, and writes its folder."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from tilmach_common.model.vocabulary import UNKNOWN, Sentences, Vocabulary
from tilmach_common.neural.device import default_device
from tilmach_common.neural.loss_plot import save_history
from tilmach_common.neural.training import Run, Schedule, Trainer, serialise
from tilmach_lm.batches import PADDING, Batch, Batches, RunningText, SeparateSentences, with_marks
from tilmach_lm.body import State
from tilmach_lm.model import VOCABULARY, WEIGHTS
from tilmach_lm.network import Network
from tilmach_lm.settings import Arch, LmOptions, LmSettings, Shape

MOST_WORDS = 50_000  # the commonest; the others count as unknown

_LEARNING_RATE, _FORGETTING = 6e-3, 0.03
_RECURRENT_STEP_SHARE, _WIDEST_STEADY_LSTM = 0.25, 512
_CALIBRATION_BATCHES, _FLATTENING = 32, 0.96

Text = Sequence[Sequence[str]]


def train_lm(
    train: Text,
    dev: Text,
    settings: LmSettings,
    run: Run,
    folder: Path,
    weight_decay: float = LmOptions.weight_decay,
) -> None:
    counts = Counter(token for line in train for token in line)
    vocabulary = Vocabulary(token for token, _ in counts.most_common(MOST_WORDS))
    texts = [Sentences.of(map(vocabulary.id, line) for line in each) for each in (train, dev)]
    torch.manual_seed(0)
    network = Network(settings.shape, len(vocabulary))
    task = NextTokenTask(network, texts[0], texts[1], settings.running_text)
    schedule = Schedule(_LEARNING_RATE, weight_decay, hidden_step_share=_step_share(settings.shape))
    history = Trainer(task, schedule, run).train()
    save_history(history, settings.shape.arch.upper(), folder)
    task.calibrate()
    settings.save(folder)
    vocabulary.save(folder / VOCABULARY)
    (folder / WEIGHTS).write_bytes(serialise(task.network.state_dict()))


def _step_share(shape: Shape) -> float:
    """Nothing normalises a recurrence, and full steps raise its gain past 3. A small LSTM bears
    that, but a small GRU learns badly and a large network of either kind diverges."""
    is_small_lstm = shape.arch == Arch.LSTM and shape.hidden <= _WIDEST_STEADY_LSTM
    return 1.0 if shape.arch == Arch.TCN or is_small_lstm else _RECURRENT_STEP_SHARE


class NextTokenTask:
    """Trains a network to predict each token from those before it."""

    def __init__(self, network: Network, train: Sentences, dev: Sentences, running: bool) -> None:
        counts = np.bincount(with_marks(train), minlength=len(network.bias))
        # Starting from the unigram model saves the steps that would learn it.
        network.bias.data = torch.from_numpy(np.log((counts + 0.5) / counts.mean())).float()
        self._device = default_device()
        self.network = network.to(self._device)
        self._running = running
        self._seen_once = np.append(counts == 1, False)  # PADDING picks the last
        batches: Callable[[Sentences], Batches] = RunningText if running else SeparateSentences
        self._train, self._dev = batches(train), batches(dev)
        self.steps_per_epoch = len(self._train)

    def hidden_matrices(self) -> list[nn.Parameter]:
        return [each for each in self.network.body.parameters() if each.ndim == 2]

    def losses(self, epoch: int, skip: int) -> Iterator[Tensor]:
        rng = np.random.default_rng(epoch)
        # Words that were seen once are the best guide to those that never were.
        hidden = self._seen_once & (rng.random(len(self._seen_once)) < 0.5)
        batches = (
            Batch(*(np.where(hidden[tokens], UNKNOWN, tokens) for tokens in batch))
            for batch in islice(self._train.epoch(rng), skip, None)
        )
        return (self.network.loss(*pair) for pair in self._outputs(batches))

    def dev_loss(self) -> float:
        outputs = self._outputs(self._dev.epoch(np.random.default_rng(0)))
        return -torch.cat([self.network.log_probabilities(*pair) for pair in outputs]).mean().item()

    @torch.no_grad()
    def calibrate(self) -> None:
        """Without its dropout a network is too sure of itself, so dev sets its temperature."""
        network = self.network.eval()
        outputs = list(
            islice(self._outputs(self._dev.epoch(np.random.default_rng(0))), _CALIBRATION_BATCHES)
        )

        def likelihood(scale: float) -> float:
            return sum(network.log_probabilities(h * scale, y).sum().item() for h, y in outputs)

        scale, best = 1.0, likelihood(1.0)
        while (lower := likelihood(scale * _FLATTENING)) > best + 1e-3:
            scale, best = scale * _FLATTENING, lower
        for parameter in network.output_norm.parameters():
            parameter.mul_(scale)

    def _outputs(self, batches: Iterable[Batch]) -> Iterator[tuple[Tensor, Tensor]]:
        """The body's output for each token that is scored, with that token."""
        state: State = []
        for batch in batches:
            inputs, targets = (torch.tensor(each, device=self._device) for each in batch)
            outputs, after = self.network(inputs, state)
            if self._running:
                # A prompt has no text before it, so now and then a column must do without.
                forgetting = _FORGETTING * self.network.training
                kept = torch.rand(inputs.shape[1], 1, device=self._device) >= forgetting
                state = [part.detach() * kept for part in after]
            scored = torch.tensor(np.flatnonzero(batch.targets != PADDING), device=self._device)
            yield outputs.flatten(0, 1).index_select(0, scored), targets.flatten()[scored]
