"""Layers that behave like torch's own, but are faster on a CPU."""

import math
from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from spacy_ensemble.compiling import in_place
from spacy_ensemble.models.inputs import Inputs, tensor, unpad
from spacy_ensemble.models.onnx.int8 import int8_bilstm, int8_linear
from spacy_ensemble.models.onnx.tracing import Symbol, onnx_is_on

_EPSILON = 1e-5


class Bags(NamedTuple):
    """Bag `i` holds the table's rows `rows[offsets[i]:offsets[i + 1]]`."""

    rows: np.ndarray
    offsets: np.ndarray
    of_word: np.ndarray  # each word's bag


def dropout(values: torch.Tensor, rate: float) -> torch.Tensor:
    """Random bytes make the mask five times as fast as torch's Bernoulli draws."""
    if not rate or not values.is_cpu:
        return nn.functional.dropout(values, rate)
    noise = torch.empty((values.numel() + 7) // 8, dtype=torch.int64).random_(-(2**63), None)
    threshold = round(rate * 256)
    kept = noise.view(torch.uint8)[: values.numel()].view(values.shape) >= threshold
    return values * (kept * (256 / (256 - threshold)))


def embed_bags(tables: Sequence[torch.Tensor], bags: Sequence[Bags], bound: float) -> torch.Tensor:
    """`[word, all the tables' widths]`: each bag's sum at unit variance, within ±`bound`."""
    if onnx_is_on() and tables[0].is_cpu and torch.is_inference_mode_enabled():
        return torch.from_numpy(embed_bags_in_numba([t.data.numpy() for t in tables], bags, bound))
    parts = []
    for table, bag in zip(tables, bags, strict=True):
        rows, offsets = tensor(bag.rows, table), tensor(bag.offsets[:-1], table)
        sums = functional.embedding_bag(rows, table, offsets, mode="sum")
        sums = functional.layer_norm(sums, sums.shape[1:], eps=_EPSILON).clamp(-bound, bound)
        parts.append(sums.index_select(0, tensor(bag.of_word, table)))
    return torch.cat(parts, dim=1)


def embed_bags_in_numba(
    tables: Sequence[np.ndarray], bags: Sequence[Bags], bound: float
) -> np.ndarray:
    columns = [0, *accumulate([table.shape[1] for table in tables])]
    sums = np.zeros((len(bags[0].of_word), columns[-1]), np.float32)
    for table, bag, column in zip(tables, bags, columns, strict=False):
        _normalised_sums(table, *bag, bound, sums, column)
    return sums


@in_place(fastmath={"reassoc", "contract", "nsz"})
def _normalised_sums(
    table: np.ndarray,
    rows: np.ndarray,
    offsets: np.ndarray,
    of_word: np.ndarray,
    bound: float,
    sums: np.ndarray,
    column: int,
) -> None:
    width, limit = table.shape[1], np.float32(bound)
    for word in range(len(sums)):
        bag, total = of_word[word], sums[word, column:]
        for place in range(offsets[bag], offsets[bag + 1]):
            row = table[rows[place]]
            for unit in range(width):
                total[unit] += row[unit]
        mean = squares = np.float32(0)
        for unit in range(width):
            mean += total[unit] / np.float32(width)
        for unit in range(width):
            squares += (total[unit] - mean) * (total[unit] - mean)
        scale = np.float32(1 / math.sqrt(squares / width + _EPSILON))
        for unit in range(width):
            value = (total[unit] - mean) * scale
            total[unit] = limit if value > limit else -limit if value < -limit else value


class Projection(nn.Module):
    """A linear layer. Exported, it runs in int8 if it knows the bound of its inputs' size."""

    def __init__(self, input_width: int, width: int, input_bound: float | None) -> None:
        super().__init__()
        self.linear = nn.Linear(input_width, width)
        self.input_bound = input_bound

    def forward(self, words: Any) -> Any:
        if isinstance(words, Symbol) and self.input_bound is not None:
            return int8_linear(self.linear, words, self.input_bound)
        return self.linear(words)


class BiLSTM(nn.Module):
    """One bidirectional layer over inputs within ±`input_bound`. Exported, it runs in int8."""

    def __init__(self, input_width: int, width: int, input_bound: float) -> None:
        super().__init__()
        # Two one-way layers need no packing, which would keep torch off its fused kernel.
        self.onward = nn.LSTM(input_width, width, batch_first=True)
        self.backward = nn.LSTM(input_width, width, batch_first=True)
        self.input_bound = input_bound

    def forward(self, words: Any, inputs: Inputs) -> Any:
        if isinstance(words, Symbol):
            return int8_bilstm((self.onward, self.backward), words, inputs, self.input_bound)
        last_word = (inputs.starts + inputs.lengths - 1).repeat(inputs.lengths)
        mirror, places = last_word - inputs.position_of_word, inputs.padded_words

        def read(lstm: nn.LSTM, order: np.ndarray) -> torch.Tensor:
            steps = words.index_select(0, tensor(order.ravel(), words)).unflatten(0, order.shape)
            return unpad(lstm(steps)[0], inputs)

        backward = read(self.backward, mirror[places]).index_select(0, tensor(mirror, words))
        return torch.cat([read(self.onward, places), backward], dim=1)
