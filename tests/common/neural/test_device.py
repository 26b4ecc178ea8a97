"""Running out of memory, and the choice of device."""

import pytest
import torch

from tilmach_common.errors import OverloadedError
from tilmach_common.neural.device import default_device, explaining_lack_of_memory
from tilmach_common.neural.work_queue import run_in_parts

IMPOSSIBLE = 1 << 50  # numbers
DEVICES = ["cpu", "cuda"] if torch.cuda.is_available() else ["cpu"]


@pytest.mark.parametrize("device", DEVICES)
def test_a_real_failure_to_allocate_halves_the_batch(device):
    def work(items):
        torch.empty(IMPOSSIBLE if len(items) > 2 or "huge" in items else 1, device=device)
        return items

    assert run_in_parts(work, list("abcdefg"), len, 100) == list("abcdefg")
    with pytest.raises(OverloadedError, match="out of memory"):
        run_in_parts(work, ["a", "huge"], len, 100)


def test_another_fault_is_not_taken_for_a_lack_of_memory():
    calls = []

    def work(items):
        calls.append(items)
        return torch.ones(2) @ torch.ones(3)

    with pytest.raises(RuntimeError, match="size"), explaining_lack_of_memory("multiply"):
        run_in_parts(work, ["a", "b"], len, 100)
    assert len(calls) == 1


@pytest.mark.parametrize("device", DEVICES)
def test_work_that_cannot_be_split_says_what_it_lacked(device):
    with (
        pytest.raises(OverloadedError, match="not enough memory to load it"),
        explaining_lack_of_memory("load it"),
    ):
        torch.empty(IMPOSSIBLE, device=device)


def test_choosing_a_gpu_turns_off_the_kernels_that_need_a_compiler(monkeypatch):
    triton = torch.backends.python_native.triton
    monkeypatch.setattr("torch.cuda.is_available", lambda: True)
    triton.enabled = True
    assert default_device().type == "cuda"
    assert not triton.enabled
