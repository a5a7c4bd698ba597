"""Weightings that need no gold data."""

import math
from collections.abc import Sequence
from copy import deepcopy

import numpy as np

from spacy_ensemble.blending.candidates import ARC, Candidates
from spacy_ensemble.blending.weightings.base import Weighting, register_weighting
from spacy_ensemble.errors import InputError


def weighted_share(candidates: Candidates, weights: np.ndarray) -> np.ndarray:
    """`weights` is `[members]` or `[candidates, members]`."""
    if weights.shape[-1] == 1:  # as in `fast`
        return candidates.support[:, 0, ARC]
    return (candidates.level_support[:, :, ARC] * weights).sum(axis=1) / weights.sum(axis=-1)


@register_weighting("count")
class Count(Weighting):
    """One member, one vote: rank 1 of Simov et al. (2014)."""

    reads_words = False

    def score(self, candidates: Candidates) -> np.ndarray:
        return weighted_share(candidates, np.ones(len(candidates.members), np.float32))

    def shares(self, members: Sequence[str]) -> dict[str, float]:
        return dict.fromkeys(members, 1 / len(members))


@register_weighting("given")
class GivenWeights(Weighting):
    """`weights` is a list in the members' order, or a dict by name, whose zeros need no vote."""

    reads_words = False
    _latest: tuple = None, None

    @classmethod
    def from_text(cls, text: str) -> "GivenWeights":
        items = [item.rpartition("=") for item in text.split(",")]
        try:
            numbers = [float(number) for _, _, number in items]
        except ValueError:
            numbers = []
        if not any(numbers) or not all(0 <= number < math.inf for number in numbers):
            raise InputError(f"weights {text!r} must be numbers from 0 up, as in 2,1,1 or a=2,b=1")
        names = [name.strip() for name, _, _ in items]
        return cls(weights=dict(zip(names, numbers, strict=True)) if any(names) else numbers)

    def score(self, candidates: Candidates) -> np.ndarray:
        key, latest = (candidates.members, self.state["weights"]), self._latest
        if latest[0] != key:
            weights = np.fromiter(self.shares(candidates.members).values(), np.float32)
            latest = self._latest = deepcopy(key), weights
        return weighted_share(candidates, latest[1])

    def shares(self, members: Sequence[str]) -> dict[str, float]:
        weights = self.state["weights"]
        if isinstance(weights, dict):
            needed = {name for name, weight in weights.items() if weight}
            if needed <= set(members) <= set(weights):
                weights = [weights[member] for member in members]
        if isinstance(weights, dict) or len(weights) != len(members):
            raise InputError(f"give one weight for each of {', '.join(members)}; got {weights}")
        total = sum(weights)
        return {name: weight / total for name, weight in zip(members, weights, strict=True)}
