"""Runs torch layers' weights on ONNX Runtime's int8 kernels.

Its LSTM kernel scales activations by their range over the whole batch, which would make a parse
depend on its neighbours. So the range is pinned: two extra inputs hold the input's bounds, and
two extra units saturate at ±tanh(t), the most that any unit can reach at step t.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnxruntime
from numba import njit
from onnx import TensorProto, helper, numpy_helper
from torch import nn

_PINS = 2
_SATURATED = 30.0
_LEVELS = 63  # with seven bits, AVX2's 16-bit sums of two products cannot overflow
_ONNX_GATE_ORDER = [0, 3, 1, 2]  # input, output, forget, cell


def quantize(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`[..., inputs, outputs]` as int8, and a scale for each output."""
    scale = np.maximum(np.abs(weights).max(axis=-2), 1e-8) / _LEVELS
    return np.round(weights / scale[..., None, :]).astype(np.int8), scale.astype(np.float32)


def open_session(
    nodes: list[Any], inputs: dict[str, Any], constants: dict[str, np.ndarray]
) -> onnxruntime.InferenceSession:
    """A session on one thread, whose output is the float array `result`."""
    graph = helper.make_graph(
        nodes,
        "layer",
        [helper.make_tensor_value_info(name, kind, None) for name, kind in inputs.items()],
        [helper.make_tensor_value_info("result", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(array, name) for name, array in constants.items()],
    )
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # a thread pool would not survive a fork
    options.log_severity_level = 3
    model = helper.make_model(graph, opset_imports=opsets, ir_version=8)
    return onnxruntime.InferenceSession(
        model.SerializeToString(), options, providers=["CPUExecutionProvider"]
    )


class Int8Linear:
    def __init__(self, linear: nn.Linear, input_bound: float) -> None:
        weights, scale = quantize(linear.weight.detach().numpy().T)
        constants = {
            "W": weights,
            "W_scale": scale,
            "B": linear.bias.detach().numpy(),
            "step": np.array(input_bound / 127, np.float32),
            "middle": np.array(128, np.uint8),
        }
        nodes = [
            helper.make_node("QuantizeLinear", ["X", "step", "middle"], ["Q"]),
            helper.make_node(
                "MatMulIntegerToFloat",
                ["Q", "W", "step", "W_scale", "middle", "", "B"],
                ["result"],
                domain="com.microsoft",
            ),
        ]
        self._session = open_session(nodes, {"X": TensorProto.FLOAT}, constants)

    def __call__(self, words: np.ndarray) -> np.ndarray:
        return self._session.run(["result"], {"X": words})[0]


class Int8BiLSTM:
    def __init__(self, directions: Sequence[nn.LSTM], input_bound: float) -> None:
        self._input_bound = input_bound
        units = directions[0].hidden_size + _PINS

        def gather(name: str) -> np.ndarray:
            """`[direction, gate, unit, input]`, with room for the pins."""
            values = np.stack([getattr(lstm, name).detach().numpy() for lstm in directions])
            values = values.reshape(2, 4, units - _PINS, -1)[:, _ONNX_GATE_ORDER]
            return np.pad(values, ((0, 0), (0, 0), (0, _PINS), (0, _PINS)))

        constants = {"zero": np.zeros((2, 4 * units), np.int8)}
        for key, name in (("W", "weight_ih_l0"), ("R", "weight_hh_l0")):
            weights = gather(name).reshape(2, 4 * units, -1).transpose(0, 2, 1)
            constants[key], constants[key + "_scale"] = quantize(weights)
        bias = np.stack([gather("bias_ih_l0")[..., 0], gather("bias_hh_l0")[..., 0]], axis=1)
        bias[:, 0, :, -_PINS:] = _SATURATED
        bias[:, 0, 3, -1] = -_SATURATED
        constants["B"] = bias.reshape(2, -1)
        node = helper.make_node(
            "DynamicQuantizeLSTM",
            ["X", "W", "R", "B", "lengths", "", "", "", "W_scale", "zero", "R_scale", "zero"],
            ["result"],
            domain="com.microsoft",
            direction="bidirectional",
            hidden_size=units,
        )
        inputs = {"X": TensorProto.FLOAT, "lengths": TensorProto.INT32}
        self._session = open_session([node], inputs, constants)

    def __call__(self, words: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        steps = _to_steps(words, lengths, self._input_bound)
        (states,) = self._session.run(["result"], {"X": steps, "lengths": lengths.astype(np.int32)})
        return _from_steps(states, lengths)


@njit(cache=True)
def _to_steps(words: np.ndarray, lengths: np.ndarray, bound: float) -> np.ndarray:
    width = words.shape[1]
    steps = np.zeros((lengths.max(), len(lengths), width + _PINS), np.float32)
    steps[0, 0, width], steps[0, 0, width + 1] = bound, -bound
    word = 0
    for sentence, length in enumerate(lengths):
        for step in range(length):
            source, target = words[word], steps[step, sentence]
            for unit in range(width):
                target[unit] = source[unit]
            word += 1
    return steps


@njit(cache=True)
def _from_steps(states: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    width = states.shape[3] - _PINS
    words = np.empty((lengths.sum(), 2, width), np.float32)
    word = 0
    for sentence, length in enumerate(lengths):
        for step in range(length):
            for direction in range(2):
                source, target = states[step, direction, sentence], words[word, direction]
                for unit in range(width):
                    target[unit] = source[unit]
            word += 1
    return words.reshape(word, 2 * width)
