"""The layers of the reader's network, which training and inference both build."""

from typing import NamedTuple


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
