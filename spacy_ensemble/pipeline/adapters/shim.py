"""Holds a torch module inside a Thinc model."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from thinc.api import Optimizer, Shim, get_torch_default_device
from torch import nn

from spacy_ensemble.errors import InputError
from spacy_ensemble.files import pack, unpack
from spacy_ensemble.models.word_features import UNKNOWN

Builder = Callable[[dict[str, Any], dict[str, np.ndarray]], nn.Module]

_EMBEDDING_RATE = 3.0  # rows of rare features get few updates
_EMBEDDING_DECAY = 0.2

if hasattr(os, "register_at_fork"):
    # torch's thread pool does not survive a fork: a child that used it would hang.
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


@contextmanager
def one_thread() -> Iterator[None]:
    """These networks are too small to gain from threads, and results stay the same everywhere."""
    threads = torch.get_num_threads()
    if threads > 1:
        torch.set_num_threads(1)
    try:
        yield
    finally:
        if threads > 1:
            torch.set_num_threads(threads)


def _is_table(parameter: str) -> bool:
    return "tables." in parameter


class LazyTorchShim(Shim):
    """Builds its module once the classes and lexicons are known, from data or from a file.

    Unlike Thinc's own torch shim it steps with torch's fused AdamW, which is several times as
    fast, and it saves no pickle.
    """

    _model: Any
    _optimizer: Any

    def __init__(self, builder: Builder) -> None:
        super().__init__(None)
        self._builder = builder
        # The share of the learning rate for all weights but those of newly added words and classes.
        self.pace = 1.0
        self._is_new: dict[str, torch.Tensor] = {}
        self._in_8_bits = False
        self.lexicons: dict[str, np.ndarray] = {}

    @property
    def is_built(self) -> bool:
        return self._model is not None

    @property
    def module(self) -> Any:
        if self._model is None:
            raise InputError("the component is not trained yet: initialize it, or load a pipeline")
        return self._model

    def build(self, config: dict[str, Any], lexicons: dict[str, np.ndarray]) -> None:
        """Weights of an earlier, smaller module carry over into the leading rows of the new."""
        self._in_8_bits, self._is_new = False, {}
        earlier = {} if self._model is None else self.in_mode(training=False).state_dict()
        self.cfg, self.lexicons, self._optimizer = config, lexicons, None
        self._model = self._builder(config, lexicons).to(get_torch_default_device()).eval()
        for name, weights in self._model.state_dict().items():
            if name in earlier:
                old = tuple(map(slice, earlier[name].shape))
                if _is_table(name):  # new words were unknown ones, so nothing changes at first
                    weights[:] = earlier[name][UNKNOWN]
                if weights.shape != earlier[name].shape:
                    self._is_new[name] = torch.ones_like(weights)
                    self._is_new[name][old] = 0
                weights[old] = earlier[name]

    def in_mode(self, training: bool) -> Any:
        return self.module if self.module.training == training else self.module.train(training)

    def finish_update(self, optimizer: Optimizer) -> None:
        """Takes the rates from the Thinc optimizer, so that the training config applies."""
        if self._model is None or next(self._model.parameters(), None) is None:
            return
        self._in_8_bits = False
        dense, embeddings = self._torch_optimizer().param_groups
        for group, rate, decay in ((dense, 1, 1), (embeddings, _EMBEDDING_RATE, _EMBEDDING_DECAY)):
            rate *= self.pace
            group["lr"], group["weight_decay"] = rate * optimizer.learn_rate, decay * optimizer.L2
            group["betas"], group["eps"] = (optimizer.b1, optimizer.b2), optimizer.eps
        with one_thread():
            if optimizer.grad_clip:
                nn.utils.clip_grad_norm_(dense["params"], optimizer.grad_clip, foreach=True)
            self.in_mode(training=True)
            self._step()

    def _step(self) -> None:
        hurried = self._is_new if self.pace < 1 else ()
        weights = {name: self._model.get_parameter(name).data for name in hurried}
        before = {name: value.clone() for name, value in weights.items()}
        self._optimizer.step()
        self._optimizer.zero_grad()
        for name, value in weights.items():
            value += (value - before[name]) * self._is_new[name] * (1 / self.pace - 1)

    def snapshot(self) -> dict[str, Any]:
        """All that training has changed so far."""
        return {
            "weights": self.module.state_dict(),
            "moments": self._torch_optimizer().state_dict(),
        }

    def resume(self, snapshot: dict[str, Any]) -> None:
        self.module.load_state_dict(snapshot["weights"])
        self._torch_optimizer().load_state_dict(snapshot["moments"])

    def round_tables(self) -> None:
        """Until it trains again, the embeddings are saved in 8 bits, a quarter of the size."""
        self._in_8_bits = True
        self.from_bytes(self.to_bytes())

    def _torch_optimizer(self) -> Any:
        if self._optimizer is None:
            named = list(self._model.named_parameters())
            groups = [
                {"params": [value for name, value in named if _is_table(name) == sparse]}
                for sparse in (False, True)
            ]
            self._optimizer = torch.optim.AdamW(groups, fused=True)
        return self._optimizer

    def to_device(self, device_type: str, device_id: int) -> None:
        if self._model is not None:
            self._model.to("cpu" if device_type == "cpu" else f"cuda:{device_id}")
            self._model.train(self._model.training)  # drops what was exported for the CPU

    def to_bytes(self) -> bytes:
        if self._model is None:
            return b""
        weights = self.in_mode(training=False).state_dict()
        arrays = {f"weights.{name}": value.cpu().numpy() for name, value in weights.items()}
        for name in filter(_is_table, weights if self._in_8_bits else ()):
            table = arrays[f"weights.{name}"]
            steps = (np.abs(table).max(axis=1, keepdims=True) / 127).clip(1e-4).astype(np.float16)
            arrays[f"weights.{name}"] = np.round(table / steps).clip(-127, 127).astype(np.int8)
            arrays[f"steps.{name}"] = steps
        return pack(self.cfg, arrays | {f"lexicon.{k}": v for k, v in self.lexicons.items()})

    def from_bytes(self, data: bytes) -> "LazyTorchShim":
        self._model = None
        if data:
            config, arrays = unpack(data, "the model")

            def part(prefix: str) -> dict[str, Any]:
                return {
                    k.removeprefix(prefix): v for k, v in arrays.items() if k.startswith(prefix)
                }

            self.build(config, part("lexicon."))
            weights = {name: torch.from_numpy(array) for name, array in part("weights.").items()}
            for name, steps in part("steps.").items():
                weights[name] = weights[name] * torch.from_numpy(steps).float()
                self._in_8_bits = True
            self.module.load_state_dict(weights)
        return self
