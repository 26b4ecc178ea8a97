"""A convolutional network that labels each frame of a line.

It is only trained here. `export` makes the graph that runs it, and finds its weights by name.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from tilmach_recognizer.pictures.strips import HEIGHT


class Convolution(NamedTuple):
    """A layer over the picture, followed by a ReLU."""

    channels: int
    kernel: int
    stride: tuple[int, int]  # down and across


CONVOLUTIONS = (
    Convolution(32, 5, (2, 2)),
    Convolution(64, 3, (2, 2)),
    Convolution(64, 3, (1, 1)),
    Convolution(96, 3, (2, 1)),
)
FRAME_WIDTH, FRAME_HEIGHT = 4, 8  # the pixels that the convolutions make into one place
WIDTH = 192  # of a frame's vector
DILATIONS = (1, 2, 4, 1)  # of the residual layers along the line, each of which sees three frames


class _PictureLayer(nn.Module):
    """Its weights are a matrix, which is what Muon updates."""

    def __init__(self, inputs: int, shape: Convolution) -> None:
        super().__init__()
        self._shape, size = shape, inputs * shape.kernel**2
        self.weight = nn.Parameter(torch.randn(shape.channels, size) * (2 / size) ** 0.5)
        self.bias = nn.Parameter(torch.zeros(shape.channels))

    def forward(self, inputs: Tensor) -> Tensor:
        channels, kernel, stride = self._shape
        weight = self.weight.view(channels, kernel, kernel, -1).permute(0, 3, 1, 2)
        return functional.conv2d(inputs, weight, self.bias, stride, kernel // 2).relu_()


class _LineLayer(nn.Module):
    def __init__(self, dilation: int) -> None:
        super().__init__()
        self._dilation = dilation
        self.norm = nn.LayerNorm(WIDTH)
        self.mix, self.output = nn.Linear(3 * WIDTH, WIDTH), nn.Linear(WIDTH, WIDTH)

    def forward(self, frames: Tensor) -> Tensor:
        reach, normed = self._dilation, self.norm(frames)
        padded = functional.pad(normed, (0, 0, reach, reach))
        around = torch.cat((padded[: -2 * reach], normed, padded[2 * reach :]), dim=1)
        return frames + self.output(self.mix(around).relu_())


class Network(nn.Module):
    """It has no recurrence, so a batch is simply many lines end to end."""

    def __init__(self, labels: int) -> None:
        super().__init__()
        channels = [1, *(each.channels for each in CONVOLUTIONS)]
        self.picture = nn.Sequential(*map(_PictureLayer, channels, CONVOLUTIONS))
        self.columns = nn.Linear(channels[-1] * HEIGHT // FRAME_HEIGHT, WIDTH)
        self.line = nn.Sequential(*map(_LineLayer, DILATIONS))
        self.norm, self.labels = nn.LayerNorm(WIDTH), nn.Linear(WIDTH, labels)

    def encode(self, strip: Tensor) -> Tensor:
        """[height, width] to [frames, WIDTH]."""
        maps = self.picture(strip[None, :, :, None].permute(0, 3, 1, 2))[0]  # channels last
        return self.norm(self.line(self.columns(maps.permute(2, 1, 0).flatten(1))))

    def forward(self, strip: Tensor) -> Tensor:
        """[height, width] to [frames, labels] of ln p."""
        return self.labels(self.encode(strip)).float().log_softmax(dim=1)

    def hidden_matrices(self) -> list[nn.Parameter]:
        layers = (self.picture[1:], self.columns, self.line)
        return [each for layer in layers for each in layer.parameters() if each.ndim == 2]
