"""Puts torch layers' weights on ONNX Runtime's int8 kernels.

Its LSTM kernel scales activations by their range over the whole batch, which would make a parse
depend on its neighbours. So the range is pinned: two extra inputs hold the input's bounds, and
two extra units saturate at ±tanh(t), the most that any unit can reach at step t.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
from torch import nn

from spacy_ensemble.models.inputs import Inputs, by_lengths
from spacy_ensemble.models.onnx.tracing import Symbol, derived, is_one_sentence

_PINS = 2
_SATURATED = 30.0
_LEVELS = 63  # with seven bits, AVX2's 16-bit sums of two products cannot overflow
_ONNX_GATE_ORDER = [0, 3, 1, 2]  # input, output, forget, cell


def quantize(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`[..., inputs, outputs]` as int8, and a scale for each output."""
    scale = np.maximum(np.abs(weights).max(axis=-2), 1e-8) / _LEVELS
    return np.round(weights / scale[..., None, :]).astype(np.int8), scale.astype(np.float32)


def int8_linear(linear: nn.Linear, words: Symbol, input_bound: float) -> Symbol:
    weights, scale = quantize(linear.weight.detach().numpy().T)
    node, step, middle = words.trace.node, np.float32(input_bound / 127), np.uint8(128)
    levels = node("QuantizeLinear", words, step, middle)
    operands = levels, weights, step, scale, middle, None, linear.bias
    return node("MatMulIntegerToFloat", *operands, domain="com.microsoft")


def int8_bilstm(
    directions: Sequence[nn.LSTM], words: Symbol, inputs: Inputs, input_bound: float
) -> Symbol:
    width = directions[0].hidden_size
    units = width + _PINS

    def gather(name: str) -> np.ndarray:
        """`[direction, gate, unit, input]`, with room for the pins."""
        values = np.stack([getattr(lstm, name).detach().numpy() for lstm in directions])
        values = values.reshape(2, 4, width, -1)[:, _ONNX_GATE_ORDER]
        return np.pad(values, ((0, 0), (0, 0), (0, _PINS), (0, _PINS)))

    (from_input, input_scale), (from_state, state_scale) = (
        quantize(gather(name).reshape(2, 4 * units, -1).transpose(0, 2, 1))
        for name in ("weight_ih_l0", "weight_hh_l0")
    )
    bias = np.stack([gather("bias_ih_l0")[..., 0], gather("bias_hh_l0")[..., 0]], axis=1)
    bias[:, 0, :, -_PINS:] = _SATURATED
    bias[:, 0, 3, -1] = -_SATURATED
    zero = np.zeros((2, 4 * units), np.int8)

    node = words.trace.node
    bounds = np.array([[input_bound, -input_bound]], np.float32)
    pins = derived(by_lengths(partial(_pins, bounds)), inputs, words)
    steps, lengths = node("Concat", words, pins, axis=1), None
    if is_one_sentence(words):
        steps = steps.view(-1, 1, from_input.shape[1])
    else:
        steps = node("Gather", steps, derived(_to_steps, inputs, words))
        lengths = derived(_lengths, inputs, words)
    states = node(
        "DynamicQuantizeLSTM",
        *(steps, from_input, from_state, bias.reshape(2, -1), lengths),
        *(None, None, None, input_scale, zero, state_scale, zero),
        domain="com.microsoft",
        direction="bidirectional",
        hidden_size=units,
    )
    if not is_one_sentence(words):
        states = node("Gather", states.view(-1, units), derived(_from_steps, inputs, words))
    return states.narrow(-1, 0, width).view(-1, 2 * width)


def _pins(row: np.ndarray, inputs: Inputs) -> np.ndarray:
    return row.repeat(len(inputs), axis=0)


def _lengths(inputs: Inputs) -> np.ndarray:
    return inputs.lengths.astype(np.int32)


def _to_steps(inputs: Inputs) -> np.ndarray:
    return np.ascontiguousarray(inputs.padded_words.T)


def _from_steps(inputs: Inputs) -> np.ndarray:
    """`[word, direction]`: places among the kernel's `[step, direction, sentence]`."""
    steps = 2 * inputs.position_of_word[:, None] + np.arange(2)
    return steps * len(inputs.lengths) + inputs.sentence_of_word[:, None]
