"""Goes on training a pretrained network on a memory."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from tilmach_common.errors import InvalidInputError
from tilmach_common.neural.device import default_device
from tilmach_common.neural.length_groups import LengthGroups
from tilmach_common.neural.training import Run, Schedule, Trainer
from tilmach_pretrained.subwords import Subwords

MOST_EPOCHS = 5

_BATCH_TOKENS = 600
_MOST_TOKENS = 200  # on a side of a pair
_MOST_DEV_PAIRS = 300
_IGNORED = -100  # transformers' label for padding
# T5's weights are larger than the others', and so need larger steps.
_T5_RATE, _USUAL_RATE = 1e-3, 1e-4


class _Pair(NamedTuple):
    source: Tensor
    target: Tensor


def fine_tune(
    network: Any,
    subwords: Subwords,
    train: Sequence[tuple[str, str]],
    dev: Sequence[tuple[str, str]],
    run: Run,
) -> None:
    """Leaves transformers' `network` at its best on dev, and on the CPU."""
    pairs, dev_pairs = (_encode(each, subwords) for each in (train, dev[:_MOST_DEV_PAIRS]))
    if 2 * len(pairs) < len(train) or not dev_pairs:
        raise InvalidInputError("the pretrained model cannot spell most of the translations")
    rate = _T5_RATE if network.config.model_type.endswith("t5") else _USUAL_RATE
    task = _Task(network.to(default_device()), pairs, dev_pairs)
    Trainer(task, Schedule(rate, weight_decay=0.0), run).train()
    network.cpu()


def _encode(texts: Sequence[tuple[str, str]], subwords: Subwords) -> list[_Pair]:
    """A letter that the network lacks is left out. So is a pair that has many."""
    tokenizer, pairs = subwords.tokenizer, []
    for source, target in texts:
        written = tokenizer.convert_tokens_to_ids(subwords.target(target))
        known = [index for index in written if index != tokenizer.unk_token_id]
        read = tokenizer.convert_tokens_to_ids(subwords.source(source))
        if len(known) > 0.7 * len(written) and max(len(read), len(known)) <= _MOST_TOKENS:
            pairs.append(_Pair(torch.tensor(read), torch.tensor([*known, tokenizer.eos_token_id])))
    return pairs


def _batches(pairs: Sequence[_Pair]) -> LengthGroups:
    return LengthGroups(np.array([max(map(len, pair)) for pair in pairs]), _BATCH_TOKENS)


class _Task:
    def __init__(self, network: Any, train: list[_Pair], dev: list[_Pair]) -> None:
        self.network, self._train, self._dev = network, train, dev
        # They are much of the work, and a memory has too few of their words to teach them.
        for embeddings in (network.get_input_embeddings(), network.get_output_embeddings()):
            embeddings.requires_grad_(False)
        self._batches = _batches(train)
        self.steps_per_epoch = len(self._batches)

    def hidden_matrices(self) -> list[nn.Parameter]:
        return []

    def losses(self, epoch: int, skip: int) -> Iterator[Tensor]:
        self.network.eval()  # in so few epochs, dropout would only slow it
        for batch in islice(self._batches.epoch(np.random.default_rng(epoch)), skip, None):
            yield self._loss([self._train[index] for index in batch])

    def dev_loss(self) -> float:
        total = count = 0.0
        for batch in _batches(self._dev).epoch(np.random.default_rng(0)):
            pairs = [self._dev[index] for index in batch]
            size = sum(len(pair.target) for pair in pairs)
            total, count = total + size * self._loss(pairs).item(), count + size
        return total / count

    def _loss(self, pairs: Sequence[_Pair]) -> Tensor:
        pad, device = self.network.config.pad_token_id, self.network.device
        sources = pad_sequence([pair.source for pair in pairs], True, pad).to(device)
        labels = pad_sequence([pair.target for pair in pairs], True, _IGNORED).to(device)
        loss: Tensor = self.network(sources, sources != pad, labels=labels, use_cache=False).loss
        return loss
