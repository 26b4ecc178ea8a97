"""Chooses the device that networks run on, and recognises its failures."""

import contextlib
from collections.abc import Callable, Iterator
from typing import TypeVar

import torch
from torch import Tensor

from tilmach_common.errors import OverloadedError

T = TypeVar("T")

# Only PyTorch's own GPU allocator raises OutOfMemoryError. The others raise a plain RuntimeError.
_ALLOCATION_FAILURES = (
    "DefaultCPUAllocator",
    "std::bad_alloc",
    "CUDA error: out of memory",
    "_STATUS_ALLOC_FAILED",  # cuBLAS and cuDNN
    "_ALLOCATION_FAILED",  # cuDNN 9
)


def default_device() -> torch.device:
    """A CUDA GPU if there is one, made ready for use, and otherwise the CPU."""
    if not torch.cuda.is_available():
        return torch.device("cpu")
    # PyTorch gives some products, such as the first step of a beam search, to Triton. That builds
    # its kernels on first use, and fails on a machine that has no C compiler.
    torch.backends.python_native.triton.enabled = False  # type: ignore[attr-defined]
    return torch.device("cuda")


def has_fast_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    capabilities = torch.cpu.get_capabilities()
    return bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))


def run_recurrent(layer: Callable[..., T], inputs: Tensor, *state: object) -> T:
    """Runs an LSTM or GRU layer, on a GPU in single precision.

    Whatever autocast asks for, cuDNN would run it in float16, where small gradients become zero.
    """
    if not inputs.is_cuda:
        return layer(inputs, *state)
    with torch.autocast("cuda", enabled=False):
        return layer(inputs.float(), *state)


def is_out_of_memory(error: Exception) -> bool:
    if isinstance(error, torch.OutOfMemoryError | MemoryError):
        return True
    return isinstance(error, RuntimeError) and any(
        failure in str(error) for failure in _ALLOCATION_FAILURES
    )


@contextlib.contextmanager
def explaining_lack_of_memory(purpose: str) -> Iterator[None]:
    """Around work that cannot be split, such as loading or training a network."""
    try:
        yield
    except (RuntimeError, MemoryError) as error:
        if not is_out_of_memory(error):
            raise
        message = f"there is not enough memory to {purpose}"
        if torch.cuda.is_available():
            message += ". Free some of the GPU's, or set CUDA_VISIBLE_DEVICES=-1 to use the CPU."
        raise OverloadedError(message) from None
