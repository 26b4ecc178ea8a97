"""Tells a Transformer where its tokens are."""

import torch
from torch import Tensor

_LONGEST_WAVE = 1_000.0


def _angles(places: Tensor, width: int) -> Tensor:
    rates = _LONGEST_WAVE ** -(torch.arange(0, width, 2, device=places.device) / width)
    return places[:, None] * rates


def sinusoids(places: Tensor, width: int) -> Tensor:
    """[places, width] absolute positions, to add to the embeddings."""
    angles = _angles(places, width)
    return torch.cat((angles.sin(), angles.cos()), dim=1)


class Rotation:
    """Rotary positions (Su et al. 2021): a query's product with a key depends on their distance."""

    def __init__(self, places: Tensor, head_width: int) -> None:
        angles = _angles(places, head_width)
        self._cosines = angles.cos().repeat(1, 2)
        self._sines = torch.cat((-angles.sin(), angles.sin()), dim=1)

    def __call__(self, heads: Tensor) -> Tensor:
        """[..., places, head width] in and out."""
        swapped = heads.roll(heads.shape[-1] // 2, dims=-1)
        return torch.addcmul(
            heads * self._cosines.to(heads.dtype), swapped, self._sines.to(heads.dtype)
        )
