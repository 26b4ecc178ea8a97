"""A linear layer and a softmax in one, which never holds all the logits at once."""

from typing import Any

import torch
from torch import Tensor

# On a CPU a block of logits should stay in the cache, and on a GPU it should fill the device.
_LOGITS_AT_ONCE = {"cpu": 1 << 22, "cuda": 1 << 27}


def _blocks(hidden: Tensor, weight: Tensor) -> list[slice]:
    rows = max(1, _LOGITS_AT_ONCE[hidden.device.type] // len(weight))
    return [slice(start, start + rows) for start in range(0, len(hidden), rows)]


def log_probabilities(
    hidden: Tensor, weight: Tensor, bias: Tensor, rows: Tensor, targets: Tensor
) -> Tensor:
    """ln p(targets[i] | hidden[rows[i]]), in single precision. Each row is normalised once."""
    normalisers = [
        torch.addmm(bias, hidden[block], weight.T).float().logsumexp(dim=1)
        for block in _blocks(hidden, weight)
    ]
    pairs, places = torch.unique(rows * len(weight) + targets, return_inverse=True)
    rows, targets = pairs // len(weight), pairs % len(weight)
    logits = (hidden[rows].float() * weight[targets]).sum(dim=1) + bias[targets]
    return (logits - torch.cat(normalisers)[rows])[places]


def cross_entropy(
    hidden: Tensor, weight: Tensor, bias: Tensor, targets: Tensor, smoothing: float = 0.0
) -> Tensor:
    """The mean loss of [tokens, width] against [tokens]. Smoothing shapes only its gradient."""
    return _CrossEntropy.apply(hidden, weight, bias, targets, smoothing)  # type: ignore[no-untyped-call]


class _CrossEntropy(torch.autograd.Function):
    """Finds each block's gradient with its loss, while the logits are in the cache."""

    @staticmethod
    def forward(
        ctx: Any, hidden: Tensor, weight: Tensor, bias: Tensor, targets: Tensor, smoothing: float
    ) -> Tensor:
        device = hidden.device.type
        kind = (
            torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else hidden.dtype
        )
        inputs, table, offsets = hidden.to(kind), weight.to(kind), bias.to(kind)
        loss, to_inputs = bias.new_zeros(()), torch.empty_like(inputs)
        to_table, to_bias = torch.zeros_like(table), torch.zeros_like(bias)
        for block in _blocks(hidden, weight):
            errors = torch.addmm(offsets, inputs[block], table.T).softmax(dim=1, dtype=kind)
            wanted = torch.arange(len(errors), device=hidden.device), targets[block]
            loss -= errors[wanted].float().clamp_min(1e-30).log().sum()
            errors[wanted] -= 1 - smoothing
            if smoothing:
                errors -= smoothing / len(table)
            to_inputs[block] = errors @ table
            to_table.addmm_(errors.T, inputs[block])
            to_bias += errors.sum(dim=0, dtype=kind)
        ctx.save_for_backward(to_inputs, to_table, to_bias)
        return loss / len(inputs)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, Tensor, None, None]:
        to_inputs, to_table, to_bias = ctx.saved_tensors
        scale = gradients[0] / len(to_inputs)
        return to_inputs * scale, to_table * scale, to_bias * scale, None, None
