"""Teaches the network to read freshly printed lines, with the CTC loss (Graves et al., 2006)."""

import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from tilmach_common.model.vocabulary import Vocabulary
from tilmach_common.neural.device import default_device
from tilmach_recognizer.pictures.learning.line_scans import LinePrinter
from tilmach_recognizer.pictures.learning.network import FRAME_WIDTH, Network
from tilmach_recognizer.pictures.learning.specimens import Specimens
from tilmach_recognizer.pictures.strips import HEIGHT, Strip
from tilmach_recognizer.search import BLANK

_BATCH_WIDTH = 5_120  # pixels. One size for all, since each new size costs a plan.
_DEV_BATCHES = 12
_TOLERATED = 2.0  # times the median font's loss, above which a font is printed less often
_WORST_LINE = 0.5  # loss on dev, or the fonts of ornaments would choose the best epoch
_FORGETTING = 0.1  # of a font's loss, with each of its lines


class Batch(NamedTuple):
    """Lines end to end."""

    strip: Strip
    frames: list[slice]
    labels: list[list[int]]
    printers: list[int]


class ReadingTask:
    """No line is seen twice, so an epoch is only the time between two looks at the dev lines."""

    steps_per_epoch = 1_000

    def __init__(
        self,
        network: Network,
        alphabet: Vocabulary,
        printers: Sequence[LinePrinter],
        stretch: float,
        *,
        train: Specimens,
        dev: Specimens,
        seed: int = 0,
    ) -> None:
        self.network = network.to(default_device())
        self._alphabet, self._printers, self._stretch = alphabet, printers, stretch
        self._train, self._seed = train, seed
        self._font_losses = np.ones(len(printers))
        self._dev = [self._batch(dev, random.Random(-n - 1)) for n in range(_DEV_BATCHES)]

    def hidden_matrices(self) -> list[nn.Parameter]:
        return self.network.hidden_matrices()

    def losses(self, epoch: int, skip: int) -> Iterator[Tensor]:
        for step in range(skip, self.steps_per_epoch):
            batch = self._batch(self._train, random.Random(f"{self._seed} {epoch} {step}"))
            losses, lengths = self.line_losses(batch)
            for index, loss in zip(batch.printers, (losses / lengths).tolist(), strict=True):
                self._font_losses[index] += _FORGETTING * (loss - self._font_losses[index])
            yield losses.sum() / lengths.sum()

    def dev_loss(self) -> float:
        losses, lengths = map(torch.cat, zip(*map(self.line_losses, self._dev), strict=True))
        return (losses / lengths).clamp(max=_WORST_LINE).mean().item()

    def _batch(self, specimens: Specimens, rng: random.Random) -> Batch:
        # Collections have fonts of ornaments, on which nearly all the effort would be spent.
        excess = self._font_losses / (_TOLERATED * np.median(self._font_losses) + 1e-3)
        weights = (1 / np.maximum(excess, 1) ** 2).tolist()
        batch, start = Batch(np.zeros((HEIGHT, _BATCH_WIDTH), np.float32), [], [], []), 0
        while True:
            [index] = rng.choices(range(len(weights)), weights)
            printer = self._printers[index]
            specimen = specimens.draw(rng, printer.font.characters)
            strip = printer.scan(specimen, self._stretch, rng)[:, :_BATCH_WIDTH]
            if (end := start + strip.shape[1]) > _BATCH_WIDTH:
                return batch
            batch.strip[:, start:end] = strip
            batch.frames.append(slice(start // FRAME_WIDTH, -(-end // FRAME_WIDTH)))
            batch.labels.append(self._alphabet.ids(specimen.label).tolist())
            batch.printers.append(index)
            start = batch.frames[-1].stop * FRAME_WIDTH

    def line_losses(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Each line's loss, and its number of characters."""
        device = self.network.labels.weight.device
        scores = self.network(torch.from_numpy(batch.strip).to(device))
        sizes = [each.stop - each.start for each in batch.frames]
        lines = nn.utils.rnn.pad_sequence(list(scores[: sum(sizes)].split(sizes)))
        labels = torch.tensor([label for line in batch.labels for label in line], device=device)
        lengths = torch.tensor(list(map(len, batch.labels)))
        losses = nn.functional.ctc_loss(
            lines, labels, torch.tensor(sizes), lengths, BLANK, "none", zero_infinity=True
        )
        return losses, lengths.to(device)
