"""Muon (Jordan et al., 2024), with the step size of AdamW (Liu et al., 2025).

PyTorch's own always multiplies in bfloat16, which is 30 times slower on a CPU that lacks it.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

_MOMENTUM = 0.95
_ITERATIONS = 5
_LINEAR, _CUBIC, _QUINTIC = 3.4445, -4.7750, 2.0315  # steep at 0, so small values grow quickly
_ADAMW_RMS = 0.2


def orthogonalise(matrices: Tensor) -> Tensor:
    """Brings the singular values near 1 by Newton-Schulz iteration, and keeps the vectors.

    [matrices, rows, columns] in and out.
    """
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalise(matrices.mT).mT
    matrices = matrices / matrices.norm(dim=(1, 2), keepdim=True).clamp(min=1e-7)
    for _ in range(_ITERATIONS):
        grams = matrices @ matrices.mT
        polynomials = grams.baddbmm(grams, grams, beta=_CUBIC, alpha=_QUINTIC)
        matrices = matrices.baddbmm(polynomials, matrices, beta=_LINEAR)
    return matrices


class Muon(torch.optim.Optimizer):
    """An optimiser that orthogonalises the momentum of each weight matrix."""

    def __init__(
        self,
        matrices: Iterable[nn.Parameter],
        rate: float,
        decay: float,
        precision: torch.dtype,
        step_share: float = 1.0,
    ) -> None:
        super().__init__(matrices, {"lr": rate})
        self._decay, self._precision, self._step_share = decay, precision, step_share

    def step(self, closure: Any = None) -> Any:
        [group] = self.param_groups
        # A GPU spends longer starting a small product than on it, so one shape is one batch.
        by_shape = defaultdict(list)
        for weights in group["params"]:
            if weights.grad is not None:
                by_shape[weights.shape].append(weights)
        with torch.no_grad():
            for matrices in by_shape.values():
                self._update(matrices, group["lr"])

    def _update(self, matrices: list[Tensor], rate: float) -> None:
        directions = torch.stack([self._nesterov(weights, weights.grad) for weights in matrices])
        size = rate * self._step_share * _ADAMW_RMS * max(matrices[0].shape) ** 0.5
        steps = orthogonalise(directions.to(self._precision))
        for weights, step in zip(matrices, steps, strict=True):
            weights.mul_(1 - rate * self._decay).sub_(step, alpha=size)

    def _nesterov(self, weights: Tensor, gradient: Any) -> Tensor:
        state = self.state[weights]
        if not state:
            state["momentum_buffer"] = torch.zeros_like(weights)
        return gradient.lerp(state["momentum_buffer"].lerp_(gradient, 1 - _MOMENTUM), _MOMENTUM)
