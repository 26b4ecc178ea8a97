"""Builds an ONNX graph from a network's stored weights."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from tilmach_common.neural.session import Floats, Session

Weights = Mapping[str, Floats]  # by their names in the PyTorch network

_RUNTIME = "com.microsoft"  # ONNX Runtime's own operators
_OPSETS = {"": 23, _RUNTIME: 1}
_IR_VERSION = 11
# Not 127: a processor without VNNI adds two products in 16 bits, which would overflow.
_LARGEST_WEIGHT = 63


class Graph:
    """Each method adds nodes, and returns the name of their result."""

    def __init__(self, weights: Weights, *, quantised: bool) -> None:
        self.weights, self._quantised = weights, quantised
        self._nodes: list[Any] = []
        self._inputs: list[Any] = []
        self._constants: list[TensorProto] = []

    def input(self, name: str, *shape: int | str, kind: int = TensorProto.FLOAT) -> str:
        self._inputs.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def indexes(self, name: str) -> str:
        return self.input(name, name, kind=TensorProto.INT64)

    def constant(self, value: NDArray[Any]) -> str:
        self._constants.append(numpy_helper.from_array(value, f"constant {len(self._constants)}"))
        return self._constants[-1].name

    def node(self, kind: str, *inputs: str, **attributes: Any) -> str:
        return self.nodes(kind, 1, *inputs, **attributes)[0]

    def nodes(self, kind: str, count: int, *inputs: str, **attributes: Any) -> list[str]:
        """For an operator with several results."""
        outputs = [f"{kind} {len(self._nodes)}.{index}" for index in range(count)]
        self._nodes.append(helper.make_node(kind, inputs, outputs, **attributes))
        return outputs

    def split(self, inputs: str, count: int) -> list[str]:
        return self.nodes("Split", count, inputs, axis=-1, num_outputs=count)

    def norm(self, inputs: str, layer: str) -> str:
        gain, bias = (self.constant(self.weights[f"{layer}.{part}"]) for part in ("weight", "bias"))
        return self.node("LayerNormalization", inputs, gain, bias)

    def linear(self, inputs: str, layer: str) -> str:
        weights = self.weights
        return self.product(inputs, weights[f"{layer}.weight"], weights.get(f"{layer}.bias"))

    def product(self, inputs: str, matrix: Floats, bias: Floats | None = None) -> str:
        """`matrix` has a row for each output."""
        offsets = [] if bias is None else [self.constant(bias)]
        if not self._quantised:
            result = self.node("MatMul", inputs, self.constant(matrix.T))
            return self.node("Add", result, *offsets) if offsets else result
        scales = np.maximum(np.abs(matrix).max(axis=1), 1e-9) / _LARGEST_WEIGHT
        steps = np.rint(matrix / scales[:, None]).astype(np.int8)
        stored = self.constant(steps.T), self.constant(scales)
        return self.node("DynamicQuantizeMatMul", inputs, *stored, "", *offsets, domain=_RUNTIME)

    def compile(self, outputs: Sequence[str]) -> Session:
        return Session(self.serialise(outputs))

    def serialise(self, outputs: Sequence[str]) -> bytes:
        results = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs]
        graph = helper.make_graph(self._nodes, "network", self._inputs, results, self._constants)
        opsets = [helper.make_opsetid(*each) for each in _OPSETS.items()]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION)
        return model.SerializeToString()
