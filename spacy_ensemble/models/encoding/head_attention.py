"""Tells each word about its likely head and dependents, before a parser decides.

One round of the graph network of Ji, Wu and Lan (2019). It lets a first-order scorer see
grandparents and siblings, for much less than a further BiLSTM layer costs.
"""

import numpy as np
import torch
from torch import nn

from spacy_ensemble.models.arc_layout import padded_dependents, padded_heads
from spacy_ensemble.models.arc_scorers import DistanceScorer
from spacy_ensemble.models.inputs import Inputs
from spacy_ensemble.models.layers import Projection
from spacy_ensemble.models.onnx.tracing import is_one_sentence, padded, unpadded


class HeadAttention(nn.Module):
    silence: torch.Tensor  # what padding sends

    def __init__(self, input_width: int, width: int, input_bound: float | None) -> None:
        super().__init__()
        self.width = width
        self.projection = Projection(input_width, 4 * width, input_bound)
        self.root = nn.Parameter(0.1 * torch.randn(1, 2 * width))
        self.distance = DistanceScorer(width)
        self.register_buffer("silence", torch.zeros(1, width), persistent=False)

    def forward(self, words: torch.Tensor, inputs: Inputs) -> tuple[torch.Tensor, torch.Tensor]:
        """`[word, 2 * width]` within ±1, and the guess as scores `[sentence, word, head]`."""
        width = self.width
        queries, as_head, as_dependent = self.projection(words).split([width, 2 * width, width], 1)
        queries = padded(queries, padded_dependents, inputs)
        as_head = padded(torch.cat([self.root, as_head]), padded_heads, inputs)
        keys, as_head = as_head.split([width] * 2, -1)
        if not is_one_sentence(words):
            as_dependent = torch.cat([self.silence, as_dependent])
        as_dependent = padded(as_dependent, _without_padding, inputs)
        scores = torch.bmm(queries, keys.mT) * width**-0.5 + self.distance.score(queries, inputs)
        probs = scores.softmax(dim=-1)
        from_dependents = torch.bmm(probs.mT, as_dependent)[..., 1:, :]  # without ROOT's
        messages = torch.cat([torch.bmm(probs, as_head), from_dependents], dim=-1)
        return unpadded(messages, inputs, 2 * width).tanh(), scores


def _without_padding(inputs: Inputs) -> np.ndarray:
    return padded_heads(inputs)[:, 1:].copy()
