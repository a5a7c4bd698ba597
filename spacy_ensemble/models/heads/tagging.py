"""Classifiers for tags and supertags."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from spacy_ensemble.blending.votes import SOMEWHERE_LEFT, SOMEWHERE_RIGHT, Vote
from spacy_ensemble.decoding.candidates import pool_classes
from spacy_ensemble.models.encoding.encoder import Encoder
from spacy_ensemble.models.inputs import Inputs, Inventory, Targets, tensor
from spacy_ensemble.models.layers import Projection
from spacy_ensemble.treebank.supertags import split_supertag


def tag_parts(tag: str) -> list[str]:
    upos, xpos, feats = tag.split("\t")
    morphemes = xpos.split("+")
    return [
        upos,
        f"first {morphemes[0]}",
        f"last {morphemes[-1]}",
        *morphemes[1:-1],
        *feats.split("|"),
    ]


def supertag_parts(tag: str) -> list[str]:
    label, direction, dependents = split_supertag(tag)
    return [label, f"{label}/{direction}", f"/{direction}", f"+{dependents}"]


class ComposedClassifier(nn.Module):
    """A class's weights are its own plus those of its parts, so rare classes learn from others."""

    def __init__(
        self, hidden: Projection, classes: Sequence[str], parts: Callable[[str], list[str]]
    ) -> None:
        super().__init__()
        # Rows are numbered as they first appear, so added classes leave the old ones in place.
        row_of: dict[tuple[bool, str], int] = {}
        rows: list[int] = []
        offsets = []
        for name in classes:
            offsets.append(len(rows))
            for key in [(True, name), *((False, part) for part in parts(name))]:
                rows.append(row_of.setdefault(key, len(row_of)))
        self.register_buffer("rows", torch.tensor(rows), persistent=False)
        self.register_buffer("offsets", torch.tensor(offsets), persistent=False)
        self.hidden = hidden
        self.table = nn.Parameter(0.02 * torch.randn(len(row_of), hidden.linear.out_features + 1))

    def forward(self, words: torch.Tensor) -> torch.Tensor:
        table = functional.embedding_bag(self.rows, self.table, self.offsets, mode="sum")  # type: ignore[arg-type]
        return functional.linear(self.hidden(words), table[:, :-1], table[:, -1])

    def loss(self, words: torch.Tensor, gold: np.ndarray) -> torch.Tensor:
        return functional.cross_entropy(
            self(words), tensor(gold, words), ignore_index=-1, reduction="sum"
        )


@dataclass(frozen=True)
class SupertagSettings:
    hidden_width: int = 48


class SupertagHead(nn.Module):
    """Predicts supertags, and votes for the label and direction that they add up to."""

    def __init__(self, settings: SupertagSettings, encoder: Encoder, inventory: Inventory) -> None:
        super().__init__()
        self.labels = inventory.labels
        hidden = Projection(encoder.width, settings.hidden_width, encoder.output_bound)
        self.classifier = ComposedClassifier(hidden, inventory.supertags, supertag_parts)
        arcs = []
        for label, direction, _ in map(split_supertag, inventory.supertags):
            side = SOMEWHERE_LEFT if direction == "L" else SOMEWHERE_RIGHT
            arcs.append((side, inventory.labels.index(label)))
        groups, self._group_of_class = np.unique(arcs, axis=0, return_inverse=True)
        self._group_heads, self._group_labels = groups.T.copy()

    def loss(self, words: torch.Tensor, inputs: Inputs, targets: Targets) -> torch.Tensor:
        return self.classifier.loss(words, targets.supertags)

    def forward(self, words: torch.Tensor, inputs: Inputs) -> list[torch.Tensor]:
        return [self.classifier(words)]

    def decode(self, inputs: Inputs, scores: np.ndarray) -> tuple[Vote, np.ndarray]:
        table = pool_classes(scores, self._group_of_class, self._group_heads, self._group_labels)
        return Vote.from_table(table, self.labels), scores.argmax(axis=1)
