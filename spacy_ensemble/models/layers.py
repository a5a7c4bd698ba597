"""Layers that behave like torch's own, but are faster on a CPU."""

from typing import Any

import torch
from torch import nn

from spacy_ensemble.models.inputs import Inputs, pad, tensor, unpad
from spacy_ensemble.models.int8 import Int8BiLSTM, Int8Linear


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


class Int8Layer(Cached):
    """Predicts in int8 on a CPU, unless `use_int8` is switched off."""

    use_int8 = True

    def _runs_in_int8(self, words: torch.Tensor) -> bool:
        return self.use_int8 and words.is_cpu and torch.is_inference_mode_enabled()


class Projection(Int8Layer):
    """A linear layer. Int8 needs the bound of its inputs' size."""

    def __init__(self, input_width: int, width: int, input_bound: float | None) -> None:
        super().__init__()
        self.linear = nn.Linear(input_width, width)
        self.input_bound = input_bound

    def forward(self, words: torch.Tensor) -> torch.Tensor:
        if self.input_bound is None or not self._runs_in_int8(words):
            return self.linear(words)
        if self._cache is None:
            self._cache = Int8Linear(self.linear, self.input_bound)
        return torch.from_numpy(self._cache(words.numpy()))


class BiLSTM(Int8Layer):
    """One bidirectional layer over inputs that lie within ±`input_bound`."""

    def __init__(self, input_width: int, width: int, input_bound: float) -> None:
        super().__init__()
        # Two one-way layers need no packing, which would keep torch off its fused kernel.
        self.onward = nn.LSTM(input_width, width, batch_first=True)
        self.backward = nn.LSTM(input_width, width, batch_first=True)
        self.input_bound = input_bound

    def forward(self, words: torch.Tensor, inputs: Inputs) -> torch.Tensor:
        if self._runs_in_int8(words):
            if self._cache is None:
                self._cache = Int8BiLSTM((self.onward, self.backward), self.input_bound)
            return torch.from_numpy(self._cache(words.numpy(), inputs.lengths))
        last_word = (inputs.starts + inputs.lengths - 1).repeat(inputs.lengths)
        mirror = tensor(last_word - inputs.position_of_word, words)
        onward = unpad(self.onward(pad(words, inputs))[0], inputs)
        backward = unpad(self.backward(pad(words.index_select(0, mirror), inputs))[0], inputs)
        return torch.cat([onward, backward.index_select(0, mirror)], dim=1)
