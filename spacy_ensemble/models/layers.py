"""Layers that behave like torch's own, but are faster on a CPU."""

from typing import Any

import numpy as np
import torch
from torch import nn

from spacy_ensemble.models.inputs import Inputs, pad, tensor, unpad


def dropout(values: torch.Tensor, rate: float) -> torch.Tensor:
    """Random bytes make the mask five times as fast as torch's Bernoulli draws."""
    if not rate or not values.is_cpu:
        return nn.functional.dropout(values, rate)
    noise = torch.empty((values.numel() + 7) // 8, dtype=torch.int64).random_(-(2**63), None)
    threshold = round(rate * 256)
    kept = noise.view(torch.uint8)[: values.numel()].view(values.shape) >= threshold
    return values * (kept * (256 / (256 - threshold)))


class Cached(nn.Module):
    """A module that keeps something derived from its weights while it is not training."""

    def __init__(self) -> None:
        super().__init__()
        self._cache: Any = None

    def train(self, mode: bool = True) -> Any:
        self._cache = None
        return super().train(mode)

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_cache": None}


class BiLSTM(Cached):
    """One bidirectional layer over inputs that lie within ±`input_bound`.

    Prediction on a CPU runs in int8 unless `use_int8` is switched off.
    """

    def __init__(self, input_width: int, width: int, input_bound: float) -> None:
        super().__init__()
        # Two one-way layers need no packing, which would keep torch off its fused kernel.
        self.onward = nn.LSTM(input_width, width, batch_first=True)
        self.backward = nn.LSTM(input_width, width, batch_first=True)
        self.input_bound = input_bound
        self.use_int8 = True

    def forward(self, words: torch.Tensor, inputs: Inputs) -> torch.Tensor:
        if self.use_int8 and words.is_cpu and torch.is_inference_mode_enabled():
            if self._cache is None:
                from spacy_ensemble.models.int8 import Int8BiLSTM

                self._cache = Int8BiLSTM((self.onward, self.backward), self.input_bound)
            return torch.from_numpy(self._cache(words.numpy(), inputs.lengths))
        last_word = (inputs.starts + inputs.lengths - 1).repeat(inputs.lengths)
        mirror = tensor(np.asarray(last_word - inputs.position_of_word), words)
        onward = unpad(self.onward(pad(words, inputs))[0], inputs)
        backward = unpad(self.backward(pad(words.index_select(0, mirror), inputs))[0], inputs)
        return torch.cat([onward, backward.index_select(0, mirror)], dim=1)
