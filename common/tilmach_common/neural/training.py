"""The PyTorch training loop: a time budget, a schedule that ends with it, and checkpoints."""

import json
import math
import os
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Protocol

import safetensors
import safetensors.torch
import torch
from torch import Tensor, nn

from tilmach_common.errors import TilmachError
from tilmach_common.neural.device import has_fast_bfloat16
from tilmach_common.neural.muon import Muon

_WARM_UP_STEPS = 30
_DECAYING_SHARE = 0.7  # of the run, over which the rate falls to 0
_CHECKPOINT_SECONDS, _MOST_SAVING_SHARE = 30.0, 0.02

Weights = dict[str, Tensor]


class Task(Protocol):
    """A network with its data and its loss, which is all that the training loop needs."""

    @property
    def network(self) -> nn.Module: ...

    @property
    def steps_per_epoch(self) -> int: ...

    def hidden_matrices(self) -> list[nn.Parameter]:
        """The weights between hidden layers, which Muon updates. AdamW updates the rest."""
        ...

    def losses(self, epoch: int, skip: int) -> Iterator[Tensor]:
        """Each batch's mean loss, after the first `skip`. An epoch always has the same batches."""
        ...

    def dev_loss(self) -> float: ...


@dataclass(frozen=True)
class Schedule:
    """The optimisers' settings for a run."""

    learning_rate: float
    weight_decay: float
    # The weights that are judged and kept are a moving average over about this share of the steps.
    averaged_share: float = 0.0
    # Scales Muon's steps but not its decay, and so the size at which the hidden matrices settle.
    hidden_step_share: float = 1.0


@dataclass
class History:
    """The losses of a run, epoch by epoch."""

    steps: int = 0
    seconds: float = 0.0
    # After each epoch, or the part of one that the time allowed.
    epochs: list[float] = field(default_factory=list)
    train_losses: list[float] = field(default_factory=list)
    dev_losses: list[float] = field(default_factory=list)
    dev_scores: list[float] = field(default_factory=list)  # by which an epoch is chosen


@dataclass(frozen=True)
class Run:
    """It ends at whichever limit comes first, and resumes from the checkpoint if that exists."""

    seconds: float
    epochs: int
    checkpoint: Path
    report: Callable[[float, History], None] = lambda *_: None  # gets the share that is done

    def part(self, start: float, end: float) -> "Run":
        """The run between two shares of its time, for a training that has several stages."""
        return Run(
            self.seconds * (end - start),
            self.epochs,
            self.checkpoint.with_name(f"{self.checkpoint.stem}-{start:.0%}"),
            lambda share, history: self.report(start + share * (end - start), history),
        )


class Trainer:
    """Trains a task's network within a budget, and can resume from a checkpoint."""

    def __init__(
        self, task: Task, schedule: Schedule, run: Run, judge: Callable[[], float] | None = None
    ) -> None:
        """The epoch that a `judge` scores highest is kept, and otherwise that of the least loss."""
        self._task, self._schedule, self._run, self._judge = task, schedule, run, judge
        self._optimisers = _optimisers(task, schedule)
        self._best: Weights = {}
        self._average = _copy(task.network) if schedule.averaged_share else {}
        self._history = History()
        self._device = next(task.network.parameters()).device

    def train(self) -> History:
        """Leaves the network at its best on dev."""
        if self._run.checkpoint.exists():
            self._restore()
        while not self._best or self._share_done() < 1:
            self._run_epoch()
        self._task.network.load_state_dict(self._best)
        return self._history

    def _share_done(self) -> float:
        history, run = self._history, self._run
        steps = run.epochs * self._task.steps_per_epoch
        return max(history.steps / steps, history.seconds / run.seconds)

    def _run_epoch(self) -> None:
        task, history, report = self._task, self._history, self._run.report
        epoch, done = divmod(history.steps, task.steps_per_epoch)
        torch.manual_seed(history.steps)
        task.network.train()
        losses, total = task.losses(epoch, done), torch.zeros((), device=self._device)
        started, saved, steps = time.monotonic() - history.seconds, history.seconds, 0
        while True:
            total += self._step(losses)
            steps += 1
            history.seconds = time.monotonic() - started
            if done + steps == task.steps_per_epoch or self._share_done() >= 1:
                break
            if history.seconds > saved + _CHECKPOINT_SECONDS:
                self._save()
                taken = time.monotonic() - started - history.seconds
                saved = history.seconds + taken / _MOST_SAVING_SHARE  # a large network waits longer
            report(self._share_done(), history)
        self._validate(total.item() / steps)
        history.seconds = time.monotonic() - started
        self._save()
        report(self._share_done(), history)

    def _step(self, losses: Iterator[Tensor]) -> Tensor:
        warmth = (self._history.steps + 1) / _WARM_UP_STEPS
        share = max(0, min(1, warmth, (1 - self._share_done()) / _DECAYING_SHARE))
        with self._autocast():
            loss = next(losses)
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(self._task.network.parameters(), 1.0)
        for optimiser in self._optimisers:
            for group in optimiser.param_groups:
                group["lr"] = share * self._schedule.learning_rate
            optimiser.step()
            optimiser.zero_grad()
        self._history.steps += 1
        if self._average:
            rate = 1 / max(1, self._schedule.averaged_share * self._history.steps)
            for name, weights in self._task.network.state_dict().items():
                self._average[name].lerp_(weights, rate)
        return loss.detach()

    def _autocast(self) -> torch.autocast:
        return torch.autocast(self._device.type, torch.bfloat16, has_fast_bfloat16(self._device))

    def _validate(self, train_loss: float) -> None:
        history, network = self._history, self._task.network
        latest = _copy(network)
        network.load_state_dict(self._average or latest)
        network.eval()
        with torch.no_grad(), self._autocast():
            loss = self._task.dev_loss()
        if not math.isfinite(loss + train_loss):
            raise TilmachError("training diverged: the loss is not a number")
        history.dev_losses.append(loss)
        history.dev_scores.append(self._judge() if self._judge else -loss)
        merits = list(zip(history.dev_scores, (-each for each in history.dev_losses), strict=False))
        if merits[-1] == max(merits):
            self._best = _copy(network)
        network.load_state_dict(latest)
        history.epochs.append(history.steps / self._task.steps_per_epoch)
        history.train_losses.append(train_loss)

    def _save(self) -> None:
        groups = {
            "network": self._task.network.state_dict(),
            "best": self._best,
            "average": self._average,
        }
        for number, optimiser in enumerate(self._optimisers):
            for index, state in optimiser.state_dict()["state"].items():
                groups[f"{number}:{index}"] = state
        tensors = {f"{group}/{k}": v for group, each in groups.items() for k, v in each.items()}
        pending = self._run.checkpoint.with_suffix(".pending")
        with pending.open("wb") as file:
            file.write(serialise(tensors, history=json.dumps(asdict(self._history))))
            file.flush()
            os.fsync(file.fileno())
        pending.replace(self._run.checkpoint)

    def _restore(self) -> None:
        groups: dict[str, dict[str, Tensor]] = {}
        with safetensors.safe_open(self._run.checkpoint, "pt") as file:
            self._history = History(**json.loads(file.metadata()["history"]))
            for key in file.offset_keys():
                group, _, name = key.partition("/")
                groups.setdefault(group, {})[name] = file.get_tensor(key)
        self._task.network.load_state_dict(groups.pop("network"))
        self._best = groups.pop("best", {})
        self._average = {k: v.to(self._device) for k, v in groups.pop("average", {}).items()}
        for number, optimiser in enumerate(self._optimisers):
            own = (key.split(":") for key in groups if key.startswith(f"{number}:"))
            state = {int(index): groups[f"{number}:{index}"] for _, index in own}
            optimiser.load_state_dict(optimiser.state_dict() | {"state": state})


def _copy(network: nn.Module) -> Weights:
    return {name: each.clone() for name, each in network.state_dict().items()}


def serialise(tensors: Weights, **metadata: str) -> bytes:
    # cuDNN keeps a layer's weights in one block of memory, which safetensors refuses.
    return safetensors.torch.save({k: v.cpu().clone() for k, v in tensors.items()}, metadata)


def _optimisers(task: Task, schedule: Schedule) -> list[torch.optim.Optimizer]:
    rate, decay, matrices = schedule.learning_rate, schedule.weight_decay, task.hidden_matrices()
    rest = [p for p in task.network.parameters() if not any(p is each for each in matrices)]
    groups = [
        {"params": [p for p in rest if p.ndim > 1], "weight_decay": decay},
        {"params": [p for p in rest if p.ndim == 1], "weight_decay": 0.0},
    ]
    adam = torch.optim.AdamW(groups, rate, betas=(0.9, 0.99), fused=True)
    if not matrices:
        return [adam]
    precision = torch.bfloat16 if has_fast_bfloat16(matrices[0].device) else torch.float32
    return [adam, Muon(matrices, rate, decay, precision, schedule.hidden_step_share)]
