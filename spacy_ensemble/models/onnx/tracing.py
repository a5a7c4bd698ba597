"""Runs a module's own torch code on ONNX Runtime, as one graph.

The code is called once with `Symbol`s in place of tensors, and they note each operation. That takes
milliseconds, where torch's exporter takes many seconds, so it can follow every load and update.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import onnxruntime
import torch
from onnx import helper, numpy_helper
from torch import nn

from spacy_ensemble.models.inputs import Inputs, tensor

Derivation = Callable[[Inputs], np.ndarray]


def derived(derive: Derivation, inputs: Inputs, beside: Any) -> Any:
    """An array that depends on the batch. Exported code must get all such arrays this way."""
    if isinstance(beside, Symbol):
        return beside.graph.derived_input(derive, inputs)
    return tensor(derive(inputs), beside)


class Exportable(nn.Module):
    """Switch `use_onnx` off for plain torch, in float."""

    use_onnx = True

    def __init__(self) -> None:
        super().__init__()
        self._graphs: dict[Callable, Graph] = {}

    def run(self, method: Callable, inputs: Inputs, *values: Any) -> Sequence[np.ndarray]:
        """The tensors that `method(inputs, *values)` returns. `values` are arrays or tensors."""
        if self.use_onnx and method in self._graphs:
            return self._graphs[method].run(inputs, values)
        weights = next(self.parameters())
        if self.use_onnx and weights.is_cpu:
            self._graphs[method] = Graph(method, inputs, values)
            return self._graphs[method].run(inputs, values)
        tensors = (torch.as_tensor(value, device=weights.device) for value in values)
        return [result.numpy(force=True) for result in method(inputs, *tensors)]

    def train(self, mode: bool = True) -> Any:
        self._graphs = {}  # they hold copies of the weights
        return super().train(mode)

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_graphs": {}}


class Graph:
    def __init__(self, method: Callable, inputs: Inputs, values: Sequence[Any]) -> None:
        self._nodes: list[Any] = []
        self._constants: list[Any] = []
        self._inputs: list[Any] = []
        self._derived: dict[Derivation, Symbol] = {}
        results = method(inputs, *(self._input(np.asarray(value)) for value in values))
        self._input_names = [entry.name for entry in self._inputs]
        self._output_names = [result.name for result in results]
        outputs = list(map(helper.make_empty_tensor_value_info, self._output_names))
        model = helper.make_model(
            helper.make_graph(self._nodes, "member", self._inputs, outputs, self._constants),
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)],
            ir_version=8,
        )
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a thread pool would not survive a fork
        options.enable_mem_pattern = False  # it would keep a plan for every shape of batch
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            model.SerializeToString(), options, providers=["CPUExecutionProvider"]
        )

    def run(self, inputs: Inputs, values: Sequence[Any]) -> Sequence[np.ndarray]:
        arrays = [value.numpy() if isinstance(value, torch.Tensor) else value for value in values]
        arrays += [derive(inputs) for derive in self._derived]
        feed = dict(zip(self._input_names, arrays, strict=True))
        return self._session.run(self._output_names, feed)

    def derived_input(self, derive: Derivation, inputs: Inputs) -> "Symbol":
        if derive not in self._derived:
            self._derived[derive] = self._input(derive(inputs))
        return self._derived[derive]

    def node(self, operator: str, *operands: Any, **attributes: Any) -> "Symbol":
        """An operand is a `Symbol`, a constant, or None where ONNX allows a gap."""
        result = Symbol(self, f"result{len(self._nodes)}")
        names = list(map(self._name, operands))
        self._nodes.append(helper.make_node(operator, names, [result.name], **attributes))
        return result

    def _name(self, operand: Any) -> str:
        if operand is None or isinstance(operand, Symbol):
            return "" if operand is None else operand.name
        array = operand.numpy(force=True) if isinstance(operand, torch.Tensor) else operand
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(array), name))
        return name

    def _input(self, sample: np.ndarray) -> "Symbol":
        name, kind = f"input{len(self._inputs)}", helper.np_dtype_to_tensor_dtype(sample.dtype)
        self._inputs.append(helper.make_tensor_value_info(name, kind, None))
        return Symbol(self, name)


class Symbol:
    """Stands for a tensor of unknown shape, and knows the operations that the networks use."""

    def __init__(self, graph: Graph, name: str) -> None:
        self.graph, self.name = graph, name

    @classmethod
    def __torch_function__(
        cls, function: Any, _: Any, arguments: tuple, options: Any = None
    ) -> Any:
        operands = arguments[0] if function is torch.cat else arguments
        graph = next(operand.graph for operand in operands if isinstance(operand, Symbol))
        return _FUNCTIONS[function.__name__](graph.node, *arguments, **options or {})

    def __add__(self, other: Any) -> "Symbol":
        return self.graph.node("Add", self, other)

    def __mul__(self, other: Any) -> "Symbol":
        return self.graph.node("Mul", self, np.float32(other) if type(other) is float else other)

    def tanh(self) -> "Symbol":
        return self.graph.node("Tanh", self)

    def softmax(self, dim: int) -> "Symbol":
        return self.graph.node("Softmax", self, axis=dim)

    def exp(self) -> "Symbol":
        return self.graph.node("Exp", self)

    def log_softmax(self, dim: int) -> "Symbol":
        return self.graph.node("LogSoftmax", self, axis=dim)

    def gather(self, dim: int, index: "Symbol") -> "Symbol":
        return self.graph.node("GatherElements", self, index, axis=dim)

    def permute(self, *dims: int) -> "Symbol":
        return self.graph.node("Transpose", self, perm=dims)

    def view(self, *shape: int) -> "Symbol":
        return self.graph.node("Reshape", self, shape)

    def narrow(self, dim: int, start: int, length: int) -> "Symbol":
        return self.graph.node("Slice", self, [start], [start + length], [dim])

    def split(self, sizes: Sequence[int], dim: int) -> list["Symbol"]:
        return [self.narrow(dim, sum(sizes[:place]), size) for place, size in enumerate(sizes)]


_FUNCTIONS: dict[str, Callable[..., Symbol]] = {
    "bmm": lambda node, left, right: node("MatMul", left, right),
    "cat": lambda node, parts, dim=0: node("Concat", *parts, axis=dim),
    "embedding": lambda node, index, rows, **_: node("Gather", rows, index),
    "leaky_relu": lambda node, x, negative_slope, **_: node("LeakyRelu", x, alpha=negative_slope),
    "linear": lambda node, x, weight, bias: node("MatMul", x, weight.T) + bias,
}
