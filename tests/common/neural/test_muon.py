import pytest
import torch
from torch import nn

from tilmach_common.neural.muon import Muon, orthogonalise

SHAPES = [(8, 8), (6, 24), (24, 6)]


@pytest.mark.parametrize("shape", SHAPES)
def test_singular_values_come_near_one_and_the_vectors_stay(shape):
    torch.manual_seed(0)
    left, _, right = torch.linalg.svd(torch.randn(shape), full_matrices=False)
    matrix = left * torch.logspace(1, -0.5, min(shape)) @ right
    values = left.T @ orthogonalise(matrix) @ right.T
    assert torch.allclose(values, values.diag().diag(), atol=1e-3)
    assert 0.6 < values.diag().min() <= values.diag().max() < 1.25


def test_a_gradient_of_zero_stays_zero():
    assert not orthogonalise(torch.zeros(3, 4)).any()


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("precision", "error"), [(torch.bfloat16, 1e-5), (torch.float32, 0.1)])
def test_steps_agree_with_those_of_pytorch(shape, precision, error):
    torch.manual_seed(0)
    start = torch.randn(shape)
    ours, theirs = nn.Parameter(start.clone()), nn.Parameter(start.clone())
    optimisers = (
        Muon([ours], 0.1, 0.1, precision),
        torch.optim.Muon([theirs], 0.1, 0.1, adjust_lr_fn="match_rms_adamw"),
    )
    for gradient in torch.randn(5, *shape):
        ours.grad, theirs.grad = gradient.clone(), gradient.clone()
        for optimiser in optimisers:
            optimiser.step()
    assert (ours - theirs).norm() < error * (theirs - start).norm()
