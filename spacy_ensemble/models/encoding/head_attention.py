"""Tells each word about its likely head and dependents, before a parser decides.

One round of the graph network of Ji, Wu and Lan (2019). It lets a first-order scorer see
grandparents and siblings, for much less than a further BiLSTM layer costs.
"""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from spacy_ensemble.models.arc_layout import padded_dependents, padded_heads
from spacy_ensemble.models.arc_scorers import DistanceScorer
from spacy_ensemble.models.inputs import Inputs, by_lengths, padded_places
from spacy_ensemble.models.layers import Projection
from spacy_ensemble.models.onnx.tracing import derived, is_one_sentence, padded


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
        queries = padded(queries, padded_dependents, inputs, width)
        as_head = padded(torch.cat([self.root, as_head]), padded_heads, inputs, 2 * width)
        keys, as_head = as_head.split([width] * 2, 2)
        if not is_one_sentence(words):
            as_dependent = torch.cat([self.silence, as_dependent])
        as_dependent = padded(as_dependent, _without_padding, inputs, width)
        scores = torch.bmm(queries, keys.permute(0, 2, 1)) * width**-0.5
        scores = scores + self.distance.score(queries, inputs)
        probs = scores.softmax(dim=2)
        from_head = torch.bmm(probs, as_head).view(-1, width)
        from_dependents = torch.bmm(probs.permute(0, 2, 1), as_dependent).view(-1, width)
        if not is_one_sentence(words):
            from_head = functional.embedding(derived(padded_places, inputs, words), from_head)
        places = derived(_places_among_heads, inputs, words)
        messages = from_head, functional.embedding(places, from_dependents)
        return torch.cat(messages, dim=1).tanh(), scores


def _without_padding(inputs: Inputs) -> np.ndarray:
    return padded_heads(inputs)[:, 1:].copy()


@by_lengths
def _places_among_heads(inputs: Inputs) -> np.ndarray:
    return padded_places(inputs) + inputs.sentence_of_word + 1
