"""Runs a module's own torch code on ONNX Runtime, as one graph.

The code is called once with `Symbol`s in place of tensors, and they note each operation. That takes
milliseconds, where torch's exporter takes many seconds, so it can follow every load and update.
"""

import logging
import os
import sys
from collections.abc import Callable, Sequence
from functools import cache
from itertools import repeat
from operator import call
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from spacy_ensemble.models.inputs import Inputs, padded_places, tensor
from spacy_ensemble.models.onnx.graphs import Graph

logger = logging.getLogger(__name__)

Derivation = Callable[[Inputs], np.ndarray]

SWITCH = "SPACY_ENSEMBLE_ONNX"


def onnx_is_on() -> bool:
    """`SPACY_ENSEMBLE_ONNX=0` in the environment keeps networks from being traced."""
    return os.environ.get(SWITCH) != "0"


def derived(derive: Derivation, inputs: Inputs, beside: Any) -> Any:
    """An array that depends on the batch. Traced code must get all such arrays this way."""
    if isinstance(beside, Symbol):
        return beside.trace.derived_input(derive)
    return tensor(derive(inputs), beside)


def is_one_sentence(values: Any) -> bool:
    """One sentence gets a graph of its own, with no padding and no axis for sentences."""
    return isinstance(values, Symbol) and values.trace.is_one_sentence


def derived_by_sentence(derive: Derivation, inputs: Inputs, beside: Any) -> Any:
    """`derived`, for an array whose first axis is the sentences."""
    return derived(_of_first(derive) if is_one_sentence(beside) else derive, inputs, beside)


@cache
def _of_first(derive: Derivation) -> Derivation:
    return lambda inputs: derive(inputs)[0]


def padded(rows: Any, places: Derivation, inputs: Inputs) -> Any:
    """`[sentence, place, width]`. The `places` of a lone sentence must be all rows, in order."""
    if is_one_sentence(rows):
        return rows
    return functional.embedding(derived(places, inputs, rows), rows)


def unpadded(values: Any, inputs: Inputs, width: int) -> Any:
    """`[sentence, word, width]` to `[word, width]`."""
    if is_one_sentence(values):
        return values
    return functional.embedding(derived(padded_places, inputs, values), values.view(-1, width))


def by_sentence(values: Any) -> Any:
    """With the axis for sentences that a lone one goes without."""
    return values.trace.node("Unsqueeze", values, [0]) if is_one_sentence(values) else values


class Exportable(nn.Module):
    """A module whose methods run on ONNX Runtime where they can be traced, else in torch."""

    is_exportable = True  # False spares the attempt, and its warning

    def __init__(self) -> None:
        super().__init__()
        self._traces: dict[tuple[str, bool], Trace] = {}

    def run(self, method: Callable, inputs: Inputs, *values: Any) -> Sequence[np.ndarray]:
        """The tensors that `method(inputs, *values)` returns. `values` are arrays or tensors."""
        key = method.__name__, inputs.is_one_sentence
        if key in self._traces:
            return self._traces[key].run(inputs, values)
        weights = next(self.parameters())
        failure = None
        if onnx_is_on() and self.is_exportable and weights.is_cpu:
            try:
                trace = Trace(method, inputs, values)
                results = trace.run(inputs, values)
            except Exception as error:  # torch code can do anything to a `Symbol`
                failure = error
            else:
                self._traces[key] = trace
                return results
        tensors = (torch.as_tensor(value, device=weights.device) for value in values)
        results = [result.numpy(force=True) for result in method(inputs, *tensors)]
        if failure is not None:  # torch could run it, so the fault is the tracer's
            self.is_exportable = False
            logger.warning(
                "%s runs in torch, which is slower, as it cannot be traced for ONNX Runtime: %s",
                type(self).__name__,
                failure,
            )
        return results

    def is_traced_for_one_sentence(self, method: Callable) -> bool:
        return (method.__name__, True) in self._traces

    def train(self, mode: bool = True) -> Any:
        self._traces = {}  # they hold copies of the weights
        return super().train(mode)

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_traces": {}}


class _Batch:
    """Stands for the inputs while tracing, so that no fact about one batch becomes a constant."""

    def __init__(self, inputs: Inputs) -> None:
        self.guide = None if inputs.guide is None else object()

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"it reads inputs.{name} without `derived`")


class Trace:
    """What one call of `method` did, as an ONNX graph that is ready to run."""

    def __init__(self, method: Callable, inputs: Inputs, values: Sequence[Any]) -> None:
        self._sample, self.is_one_sentence = inputs, inputs.is_one_sentence
        self._graph = Graph()
        self._input_names: list[str] = []
        self._derived: dict[Derivation, Symbol] = {}
        results = method(_Batch(inputs), *(self._input(np.asarray(value)) for value in values))
        self._output_names = [result.name for result in results]
        is_large = not self.is_one_sentence  # for small arrays, malloc is quicker
        self._session = self._graph.start_session(self._output_names, keeps_memory=is_large)
        del self._sample, self._graph

    def run(self, inputs: Inputs, values: Sequence[Any]) -> Sequence[np.ndarray]:
        arrays = *map(np.asarray, values), *map(call, self._derived, repeat(inputs))
        feed = dict(zip(self._input_names, arrays))  # noqa: B905
        return self._session.run(self._output_names, feed, None)

    def derived_input(self, derive: Derivation) -> "Symbol":
        if derive not in self._derived:
            self._derived[derive] = self._input(derive(self._sample))
        return self._derived[derive]

    def node(self, operator: str, *operands: Any, **attributes: Any) -> "Symbol":
        """An operand is a `Symbol`, a constant, or None where ONNX allows a gap."""
        names = list(map(self._name, operands))
        return Symbol(self, self._graph.node(operator, names, **attributes))

    def _name(self, operand: Any) -> str:
        if operand is None or isinstance(operand, Symbol):
            return "" if operand is None else operand.name
        is_tensor = isinstance(operand, torch.Tensor)
        return self._graph.constant(operand.numpy(force=True) if is_tensor else operand)

    def _input(self, sample: np.ndarray) -> "Symbol":
        self._input_names.append(self._graph.input(sample.dtype, sample.ndim))
        return Symbol(self, self._input_names[-1])


class Symbol:
    """Stands for a tensor of unknown shape, and knows the operations that the networks use."""

    def __init__(self, trace: Trace, name: str) -> None:
        self.trace, self.name = trace, name

    @classmethod
    def __torch_function__(
        cls, function: Any, _: Any, arguments: tuple, options: Any = None
    ) -> Any:
        operands = arguments[0] if function is torch.cat else arguments
        trace = next(operand.trace for operand in operands if isinstance(operand, Symbol))
        if function.__name__ not in _FUNCTIONS:
            raise NotImplementedError(f"the tracer does not know `{function.__name__}`")
        return _FUNCTIONS[function.__name__](trace.node, *arguments, **options or {})

    def __bool__(self) -> bool:
        raise NotImplementedError("it branches on a tensor's value")

    def __eq__(self, other: object) -> bool:
        raise NotImplementedError("it compares a tensor's values")

    def __add__(self, other: Any) -> "Symbol":
        return self.trace.node("Add", self, other)

    def __mul__(self, other: Any) -> "Symbol":
        return self.trace.node("Mul", self, np.float32(other) if type(other) is float else other)

    def __getitem__(self, index: Any) -> "Symbol":
        """Only as in `[..., 1:, :]`."""
        dots, *parts = index
        if dots is not ... or any(part.stop is not None or part.step for part in parts):
            raise NotImplementedError("the tracer does not know this kind of index")
        starts, axes = [part.start or 0 for part in parts], list(range(-len(parts), 0))
        return self.trace.node("Slice", self, starts, [sys.maxsize] * len(parts), axes)

    def relu(self) -> "Symbol":
        return self.trace.node("Relu", self)

    def tanh(self) -> "Symbol":
        return self.trace.node("Tanh", self)

    def softmax(self, dim: int) -> "Symbol":
        return self.trace.node("Softmax", self, axis=dim)

    def exp(self) -> "Symbol":
        return self.trace.node("Exp", self)

    def log_softmax(self, dim: int) -> "Symbol":
        return self.trace.node("LogSoftmax", self, axis=dim)

    def gather(self, dim: int, index: "Symbol") -> "Symbol":
        return self.trace.node("GatherElements", self, index, axis=dim)

    def permute(self, *dims: int) -> "Symbol":
        return self.trace.node("Transpose", self, perm=dims)

    @property
    def mT(self) -> "Symbol":
        """For what `padded` gives."""
        return self.permute(1, 0) if self.trace.is_one_sentence else self.permute(0, 2, 1)

    def view(self, *shape: int) -> "Symbol":
        return self.trace.node("Reshape", self, shape)

    def narrow(self, dim: int, start: int, length: int) -> "Symbol":
        return self.trace.node("Slice", self, [start], [start + length], [dim])

    def split(self, sizes: Sequence[int], dim: int) -> list["Symbol"]:
        return [self.narrow(dim, sum(sizes[:place]), size) for place, size in enumerate(sizes)]


def _layer_norm(node: Callable, x: Symbol, shape: Sequence[int], **options: Any) -> Symbol:
    weight = np.ones(shape, np.float32) if options["weight"] is None else options["weight"]
    return node(
        "LayerNormalization", x, weight, options["bias"], axis=-len(shape), epsilon=options["eps"]
    )


def _linear(node: Callable, x: Symbol, weight: torch.Tensor, bias: Any = None) -> Symbol:
    product = node("MatMul", x, weight.T)
    return product if bias is None else product + bias


_FUNCTIONS: dict[str, Callable[..., Symbol]] = {
    "bmm": lambda node, left, right: node("MatMul", left, right),
    "cat": lambda node, parts, dim=0: node("Concat", *parts, axis=dim),
    "dropout": lambda node, x, **_: x,  # only a module in evaluation mode is traced
    "embedding": lambda node, index, rows, **_: node("Gather", rows, index),
    "layer_norm": _layer_norm,
    "leaky_relu": lambda node, x, negative_slope, **_: node("LeakyRelu", x, alpha=negative_slope),
    "linear": _linear,
    "relu": lambda node, x, **_: x.relu(),
    "tanh": lambda node, x: x.tanh(),
}
