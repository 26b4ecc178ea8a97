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
    values = left.T @ orthogonalise(matrix[None])[0] @ right.T
    assert torch.allclose(values, values.diag().diag(), atol=1e-3)
    assert 0.6 < values.diag().min() <= values.diag().max() < 1.25


def test_a_gradient_of_zero_stays_zero():
    assert not orthogonalise(torch.zeros(1, 3, 4)).any()


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("precision", "error"), [(torch.bfloat16, 1e-5), (torch.float32, 0.1)])
def test_steps_agree_with_those_of_pytorch(shape, precision, error):
    torch.manual_seed(0)
    starts = [torch.randn(each) for each in (shape, (5, 7), shape)]
    ours, theirs = ([nn.Parameter(start.clone()) for start in starts] for _ in range(2))
    optimisers = (
        Muon(ours, 0.1, 0.1, precision),
        torch.optim.Muon(theirs, 0.1, 0.1, adjust_lr_fn="match_rms_adamw"),
    )
    for _ in range(5):
        for our, their, scale in zip(ours, theirs, (1, 1, 100), strict=True):
            our.grad = scale * torch.randn_like(our)
            their.grad = our.grad.clone()
        for optimiser in optimisers:
            optimiser.step()
    for our, their, start in zip(ours, theirs, starts, strict=True):
        assert (our - their).norm() < error * (their - start).norm()


def test_a_share_of_the_step_leaves_the_decay_whole():
    torch.manual_seed(0)
    start, gradient = torch.randn(2, 6, 8)
    steps = []
    for share in (1, 0.25):
        weights = nn.Parameter(start.clone())
        weights.grad = gradient
        Muon([weights], 0.1, 0.5, torch.float32, share).step()
        steps.append(weights.detach() - 0.95 * start)
    torch.testing.assert_close(steps[1], steps[0] / 4)
