"""Muon (Jordan et al., 2024), with the step size of AdamW (Liu et al., 2025).

PyTorch's own always multiplies in bfloat16, which is 30 times slower on a CPU that lacks it.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn

_MOMENTUM = 0.95
_ITERATIONS = 5
_LINEAR, _CUBIC, _QUINTIC = 3.4445, -4.7750, 2.0315  # steep at 0, so small values grow quickly
_ADAMW_RMS = 0.2


def orthogonalise(matrix: Tensor) -> Tensor:
    """Brings the singular values near 1 by Newton-Schulz iteration, and keeps the vectors."""
    if len(matrix) > matrix.shape[1]:
        return orthogonalise(matrix.T).T
    matrix = matrix / matrix.norm().clamp(min=1e-7)
    for _ in range(_ITERATIONS):
        gram = matrix @ matrix.T
        polynomial = gram.addmm(gram, gram, beta=_CUBIC, alpha=_QUINTIC)
        matrix = matrix.addmm(polynomial, matrix, beta=_LINEAR)
    return matrix


class Muon(torch.optim.Optimizer):
    """An optimiser that orthogonalises the momentum of each weight matrix."""

    def __init__(
        self, matrices: Iterable[nn.Parameter], rate: float, decay: float, precision: torch.dtype
    ) -> None:
        super().__init__(matrices, {"lr": rate})
        self._decay, self._precision = decay, precision

    def step(self, closure: Any = None) -> Any:
        [group] = self.param_groups
        with torch.no_grad():
            for weights in group["params"]:
                if weights.grad is not None:
                    self._update(weights, weights.grad, group["lr"])

    def _update(self, weights: Tensor, gradient: Tensor, rate: float) -> None:
        state = self.state[weights]
        if not state:
            state["momentum_buffer"] = torch.zeros_like(weights)
        momentum = state["momentum_buffer"].lerp_(gradient, 1 - _MOMENTUM)
        nesterov = gradient.lerp(momentum, _MOMENTUM)
        size = rate * _ADAMW_RMS * max(weights.shape) ** 0.5
        weights.mul_(1 - rate * self._decay)
        weights.sub_(orthogonalise(nesterov.to(self._precision)), alpha=size)
