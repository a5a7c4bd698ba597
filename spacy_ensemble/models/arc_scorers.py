"""Scores for arcs, for pairs of siblings and for labels."""

import torch
from torch import nn
from torch.nn import functional

from spacy_ensemble.models.arc_layout import DISTANCES, IMPOSSIBLE, distance_table
from spacy_ensemble.models.inputs import Inputs, Targets, tensor, unpad
from spacy_ensemble.models.onnx.tracing import derived_by_sentence

_PAIRS_AT_ONCE = 50_000
_EXCLUDED = -1e4


def head_loss(scores: torch.Tensor, inputs: Inputs, targets: Targets) -> torch.Tensor:
    """The cross-entropy of `scores[sentence, word, head]`, summed over the words."""
    words, heads, _, weights = (tensor(array, scores) for array in targets.weighted_arcs())
    return -unpad(scores.log_softmax(dim=2), inputs)[words, heads] @ weights


class DistanceScorer(nn.Linear):
    """Each word has its own preference for distances. This also rules out impossible arcs."""

    exclusion: torch.Tensor

    def __init__(self, width: int) -> None:
        super().__init__(width, DISTANCES)
        exclusion = _EXCLUDED * (torch.arange(DISTANCES) == IMPOSSIBLE)
        self.register_buffer("exclusion", exclusion, persistent=False)

    def score(self, dependents: torch.Tensor, inputs: Inputs) -> torch.Tensor:
        """`[sentence, word, width]` to `[sentence, word, head]`."""
        by_distance = functional.linear(dependents, self.weight, self.bias + self.exclusion)
        return by_distance.gather(-1, derived_by_sentence(distance_table, inputs, dependents))


class BiaffineScorer(nn.Module):
    """Dozat and Manning (2017)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.transform = nn.Linear(width, width)
        nn.init.zeros_(self.transform.weight)

    def forward(self, dependents: torch.Tensor, heads: torch.Tensor) -> torch.Tensor:
        """`[sentences, n, width]` and `[sentences, n + 1, width]` to `[sentences, n, n + 1]`."""
        dependents, heads = (
            functional.leaky_relu(dependents, 0.1),
            functional.leaky_relu(heads, 0.1),
        )
        return torch.bmm(self.transform(dependents), heads.mT)


class MLPScorer(nn.Module):
    """Kiperwasser and Goldberg (2016): one tanh layer over the two words."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.output = nn.Linear(width, 1)

    def forward(self, dependents: torch.Tensor, heads: torch.Tensor) -> torch.Tensor:
        rows = max(1, _PAIRS_AT_ONCE // (heads.shape[0] * heads.shape[1]))
        parts = [
            self.output(torch.tanh(part[:, :, None] + heads[:, None])).squeeze(3)
            for part in dependents.split(rows, dim=1)
        ]
        return torch.cat(parts, dim=1)


class SiblingScorer(nn.Module):
    """A trilinear score for a head and two neighbouring dependents."""

    def __init__(self, input_width: int, width: int) -> None:
        super().__init__()
        self.projection = nn.Linear(input_width, 3 * width)

    def forward(self, words: torch.Tensor) -> tuple[torch.Tensor, ...]:
        """Each word's vectors as head, inner sibling and outer sibling."""
        return torch.tanh(self.projection(words)).mul(0.5).chunk(3, dim=1)

    @staticmethod
    def all_triples(heads: torch.Tensor, inner: torch.Tensor, outer: torch.Tensor) -> torch.Tensor:
        return (heads[:, None] * inner[None]) @ outer.T


class LabelScorer(nn.Module):
    """Labels from the two words, their product and their distance."""

    def __init__(self, width: int, labels: int) -> None:
        super().__init__()
        self.output = nn.Linear(3 * width, labels)
        self.distance = nn.Parameter(torch.zeros(DISTANCES, labels))

    def forward(
        self, dependents: torch.Tensor, heads: torch.Tensor, distances: torch.Tensor
    ) -> torch.Tensor:
        dependents, heads = (
            functional.leaky_relu(dependents, 0.1),
            functional.leaky_relu(heads, 0.1),
        )
        scores = self.output(torch.cat([dependents, heads, dependents * heads], dim=1))
        return scores + functional.embedding(distances, self.distance)
