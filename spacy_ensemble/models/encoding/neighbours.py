"""A language-model loss that costs nothing when parsing (Rei 2017)."""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from spacy_ensemble.models.inputs import Inputs, tensor
from spacy_ensemble.models.word_features import UNKNOWN

_COMMONEST = 300  # all other words are one class
_HIDDEN_WIDTH = 48


class NeighbourLoss(nn.Module):
    """Each direction of the first BiLSTM layer predicts the word that it will read next."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.outputs = nn.ModuleList(
            nn.Sequential(nn.Linear(width, _HIDDEN_WIDTH), nn.Linear(_HIDDEN_WIDTH, _COMMONEST))
            for _ in range(2)
        )

    def forward(self, states: torch.Tensor, ranks: np.ndarray, inputs: Inputs) -> torch.Tensor:
        """`ranks` are the words' rows in a lexicon, which lists the commonest first."""
        classes = np.where(ranks < _COMMONEST, ranks, UNKNOWN)
        following, preceding = np.roll(classes, -1), np.roll(classes, 1)
        following[inputs.starts - 1] = preceding[inputs.starts] = UNKNOWN
        directions = zip(self.outputs, states.chunk(2, dim=1), (following, preceding), strict=True)
        onward, backward = (
            functional.cross_entropy(output(half), tensor(words, half), reduction="sum")
            for output, half, words in directions
        )
        return onward + backward
