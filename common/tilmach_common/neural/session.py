"""Runs an ONNX graph. It does without the onnx package, which is slow to import."""

from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

Floats = NDArray[np.float32]


class Session:
    """A graph that is ready to run, on any number of threads at once."""

    def __init__(self, model: bytes) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # each core has a sentence of its own
        options.enable_mem_pattern = False  # it would keep a plan for every shape that it meets
        options.log_severity_level = 4  # a fault reaches the caller as an exception
        self._session = onnxruntime.InferenceSession(
            model,
            options,
            ["CPUExecutionProvider"],
            disabled_optimizers=["SkipLayerNormFusion"],  # slower than the two that it joins
        )
        self._inputs = [each.name for each in self._session.get_inputs()]
        self._outputs = [each.name for each in self._session.get_outputs()]

    def __call__(self, *inputs: NDArray[Any]) -> list[Floats]:
        """Takes the inputs in the order in which the graph got them."""
        return self._session.run(self._outputs, dict(zip(self._inputs, inputs, strict=True)))
