"""Trains the upper layers of a transformer. The lower ones run once for each sentence."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch
from torch import nn
from torch.nn.utils.rnn import pad_sequence

from spacy_ensemble.errors import InputError
from spacy_ensemble.models.encoding.pretrained import PretrainedVectors, twin

_MOST_KEPT_BYTES = 2**31
_WEIGHT_DECAY = 0.01
_WARM_UP_STEPS = 20


def upper_layers(model: Any, count: int) -> nn.ModuleList:
    depth = model.config.num_hidden_layers
    stacks = [m for m in model.modules() if isinstance(m, nn.ModuleList) and len(m) == depth]
    if len(stacks) != 1:
        raise InputError(
            f"a {model.config.model_type} model has no plain stack of layers to train; "
            "choose one such as BERT or XLM-R, or the preset accurate"
        )
    return stacks[0][-count:]


class Tuning:
    """Changes the weights of `vectors` in place."""

    def __init__(self, vectors: PretrainedVectors, trained_layers: int) -> None:
        self._vectors, self._model = vectors, twin(vectors.model).requires_grad_(False)
        trained = upper_layers(self._model, trained_layers).requires_grad_(True).train()
        self._weights = list(trained.parameters())
        self._optimizer = torch.optim.AdamW(self._weights, weight_decay=_WEIGHT_DECAY, fused=True)
        depth = self._model.config.num_hidden_layers
        self._last_skipped = min(depth - len(trained), *vectors.layers)
        for layer in upper_layers(self._model, depth)[: self._last_skipped]:
            layer.forward = partial(self._unless_recalled, layer.forward)
        self._kept: dict[bytes, torch.Tensor] = {}  # by a sentence's pieces
        self._kept_bytes = self._steps = 0
        self._recalled: torch.Tensor | None = None
        self._outputs = 0  # how many a layer returns, if it returns a tuple
        self._pending: list[tuple[torch.Tensor, torch.Tensor]] = []

    def __call__(self, sentences: Sequence[Sequence[str]]) -> torch.Tensor:
        """`[words, width]`. Any number of losses may add to its gradient until `pass_back`."""
        vectors = self._vectors.mean_states(sentences, self._run)
        self._pending.append((vectors, vectors.detach().requires_grad_()))
        return self._pending[-1][1]

    def pass_back(self) -> None:
        while self._pending:
            vectors, given = self._pending.pop()
            if given.grad is not None:
                vectors.backward(given.grad)

    def step(self, rate: float) -> None:
        self.pass_back()
        self._steps += 1
        self._optimizer.param_groups[0]["lr"] = rate * min(1, self._steps / _WARM_UP_STEPS)
        nn.utils.clip_grad_norm_(self._weights, 1.0, foreach=True)
        self._optimizer.step()
        self._optimizer.zero_grad()
        self._vectors.note_change()

    def _run(self, pieces: torch.Tensor, attention_mask: torch.Tensor, **options: Any) -> Any:
        lengths = attention_mask.sum(dim=1).tolist()
        keys = [row[:n].tobytes() for row, n in zip(pieces.cpu().numpy(), lengths, strict=True)]
        self._recalled = None
        if all(key in self._kept for key in keys):
            self._recalled = pad_sequence([self._kept[key] for key in keys], True).float()
        output = self._model(pieces, attention_mask=attention_mask, **options)
        states = output.hidden_states[self._last_skipped].detach()
        for row, (key, length) in enumerate(zip(keys, lengths, strict=True)):
            if key not in self._kept and self._kept_bytes < _MOST_KEPT_BYTES:
                self._kept[key] = states[row, :length].to(torch.bfloat16, copy=True)
                self._kept_bytes += self._kept[key].nbytes
        return output

    def _unless_recalled(self, forward: Callable, *arguments: Any, **options: Any) -> Any:
        if self._recalled is None:
            output = forward(*arguments, **options)
            self._outputs = len(output) if isinstance(output, tuple) else 0
            return output
        return (self._recalled, *[None] * (self._outputs - 1)) if self._outputs else self._recalled
