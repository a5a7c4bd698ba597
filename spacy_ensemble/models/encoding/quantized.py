"""A transformer's linear layers in int8, on ONNX Runtime, with little change to its vectors.

A few units of a transformer are far larger than the rest, and would use up all 8 bits. So each
unit is centred and partly scaled into the weights (Xiao et al. 2023, SmoothQuant), and each word
piece gets a range of its own, which also keeps its vector independent of the batch.
"""

from collections import defaultdict
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import torch
from torch import nn

from spacy_ensemble.compiling import compiled
from spacy_ensemble.models.onnx.graphs import Graph
from spacy_ensemble.models.onnx.int8 import quantize

_SMOOTHING = 0.5  # the share of a unit's range that moves into the weights
_MIDDLE = 128


class _Ranges:
    """Of a layer's input units. The inputs themselves would take more memory than the weights."""

    def __init__(self) -> None:
        self.rows = 0
        self.sums: Any = 0.0
        self.squares: Any = 0.0
        self.least: Any = np.inf
        self.most: Any = -np.inf

    def add(self, rows: np.ndarray) -> None:
        self.rows += len(rows)
        self.sums += rows.sum(axis=0)
        self.squares += np.square(rows).sum(axis=0)
        self.least = np.minimum(self.least, rows.min(axis=0))
        self.most = np.maximum(self.most, rows.max(axis=0))


def int8_linears(model: nn.Module, run_sample: Callable[[], object]) -> dict[str, nn.Module]:
    """By name, a stand-in for each linear layer that `run_sample` passes, suited to its inputs."""
    seen: dict[nn.Module, _Ranges] = defaultdict(_Ranges)

    def record(layer: Any, arguments: tuple) -> None:
        seen[layer].add(arguments[0].flatten(0, -2).numpy())

    linears = (layer for layer in model.modules() if type(layer) is nn.Linear)
    hooks = [layer.register_forward_pre_hook(record) for layer in linears]
    run_sample()
    for hook in hooks:
        hook.remove()
    return {
        name: Int8Linear(layer, seen[layer])
        for name, layer in model.named_modules()
        if layer in seen
    }


class Int8Linear(nn.Module):
    def __init__(self, linear: Any, sample: _Ranges) -> None:
        super().__init__()
        weights = linear.weight.detach().numpy().T
        self._mean = sample.sums / sample.rows
        typical = np.sqrt(sample.squares.mean() / sample.rows)
        spread = np.maximum(sample.most - self._mean, self._mean - sample.least)
        spread += 0.1 * typical + 1e-6
        largest = np.abs(weights).max(axis=1) + 1e-6
        self._shrink = (largest ** (1 - _SMOOTHING) / spread**_SMOOTHING).astype(np.float32)
        self._levels, self._steps = quantize(np.divide(weights, self._shrink[:, None], order="C"))
        self._bias = self._mean @ weights
        if linear.bias is not None:
            self._bias += linear.bias.detach().numpy()

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        rows = states.flatten(0, -2).contiguous().numpy()
        levels, row_steps = _to_levels(rows, self._mean, self._shrink)
        sums = _multiplier()(levels, self._levels)
        result = _from_sums(sums, row_steps, self._steps, self._bias)
        return torch.from_numpy(result).view(*states.shape[:-1], -1)


@cache
def _multiplier() -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
    """One for all layers. As constants of a graph, their weights would be held twice."""
    graph = Graph()
    left, right = graph.input(np.uint8), graph.input(np.int8)
    sums = graph.node("MatMulInteger", [left, right, graph.constant(np.uint8(_MIDDLE))])
    session = graph.start_session([sums], keeps_memory=False)
    return lambda rows, weights: session.run([sums], {left: rows, right: weights}, None)[0]


@compiled(fastmath=True)
def _to_levels(
    rows: np.ndarray, mean: np.ndarray, shrink: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    levels, steps = np.empty(rows.shape, np.uint8), np.empty(len(rows), np.float32)
    smooth = np.empty(rows.shape[1], np.float32)
    bits = smooth.view(np.int32)  # they order like the magnitudes, and their maximum vectorises
    for row in range(len(rows)):
        for unit in range(len(smooth)):
            smooth[unit] = (rows[row, unit] - mean[unit]) * shrink[unit]
        top = np.int32(1 << 24)
        for unit in range(len(smooth)):
            top = max(top, np.int32(bits[unit] & 0x7FFFFFFF))
        steps[row] = np.int32(top).view(np.float32) / np.float32(_MIDDLE - 1)
        scale = np.float32(1) / steps[row]
        for unit in range(len(smooth)):
            levels[row, unit] = np.int32(smooth[unit] * scale + np.float32(_MIDDLE + 0.5))
    return levels, steps


@compiled(fastmath=True)
def _from_sums(
    sums: np.ndarray, row_steps: np.ndarray, steps: np.ndarray, bias: np.ndarray
) -> np.ndarray:
    result = np.empty(sums.shape, np.float32)
    for row in range(len(sums)):
        for unit in range(len(steps)):
            step = row_steps[row] * steps[unit]
            result[row, unit] = np.float32(sums[row, unit]) * step + bias[unit]
    return result
