"""Writes a trained reader's network as the ONNX graph that a model stores."""

import numpy as np

from tilmach_common.neural.graph import Graph
from tilmach_recognizer.pictures.learning.network import CONVOLUTIONS, DILATIONS, Network
from tilmach_recognizer.pictures.strips import HEIGHT


def exported(network: Network) -> bytes:
    """The layers along the line are in 8-bit integers."""
    weights = {name: each.cpu().numpy() for name, each in network.state_dict().items()}
    graph = Graph(weights, quantised=True)
    node, constant = graph.node, graph.constant
    maps = graph.input("strip", 1, 1, HEIGHT, "width")
    for index, (channels, kernel, stride) in enumerate(CONVOLUTIONS):
        weight = graph.weights[f"picture.{index}.weight"].reshape(channels, kernel, kernel, -1)
        stored = (
            constant(weight.transpose(0, 3, 1, 2)),
            constant(graph.weights[f"picture.{index}.bias"]),
        )
        maps = node("Relu", node("Conv", maps, *stored, strides=stride, pads=[kernel // 2] * 4))
    columns = node("Flatten", node("Transpose", maps, perm=(0, 3, 2, 1)), axis=2)
    frames = graph.linear(columns, "columns")
    for index, reach in enumerate(DILATIONS):
        normed = graph.norm(frames, f"line.{index}.norm")
        # A negative padding takes rows off, so each of these is the line shifted by `reach`.
        before, after = (
            node("Pad", normed, constant(np.array([way, 0, -way, 0]))) for way in (reach, -reach)
        )
        mixed = graph.linear(node("Concat", before, normed, after, axis=1), f"line.{index}.mix")
        frames = node("Add", frames, graph.linear(node("Relu", mixed), f"line.{index}.output"))
    return graph.serialise([node("LogSoftmax", graph.linear(graph.norm(frames, "norm"), "labels"))])
