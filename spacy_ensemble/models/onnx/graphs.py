"""Builds an ONNX graph, and starts ONNX Runtime on it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnxruntime
from onnx import helper, numpy_helper

_OPERATOR_SETS = {"": 17, "com.microsoft": 1}
_IR_VERSION = 8


class Graph:
    """Each method that adds a value returns its name."""

    def __init__(self) -> None:
        self._inputs: list[Any] = []
        self._constants: list[Any] = []
        self._nodes: list[Any] = []

    def input(self, dtype: Any, axes: int | None = None) -> str:
        """Knowing the number of axes lets the runtime fuse more operations."""
        name, kind = f"input{len(self._inputs)}", helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        shape = None if axes is None else [None] * axes
        self._inputs.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def constant(self, value: Any) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def node(self, operator: str, operands: Sequence[str], **attributes: Any) -> str:
        name = f"result{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, operands, [name], **attributes))
        return name

    def start_session(self, outputs: Sequence[str], *, keeps_memory: bool) -> Any:
        """The runtime's own session. Its wrapper repeats checks, and keeps a copy of the model."""
        results = list(map(helper.make_empty_tensor_value_info, outputs))
        model = helper.make_model(
            helper.make_graph(self._nodes, "graph", self._inputs, results, self._constants),
            opset_imports=[helper.make_opsetid(*entry) for entry in _OPERATOR_SETS.items()],
            ir_version=_IR_VERSION,
        )
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a thread pool would not survive a fork
        options.enable_mem_pattern = False  # it would keep a plan for every shape of batch
        options.enable_cpu_mem_arena = keeps_memory
        options.log_severity_level = 4  # errors are raised, so they need no log
        return onnxruntime.InferenceSession(
            model.SerializeToString(), options, providers=["CPUExecutionProvider"]
        )._sess
