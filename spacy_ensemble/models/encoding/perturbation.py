"""Adversarial training (Miyato, Dai and Goodfellow 2017): a second pass, on misleading inputs."""

import torch

from spacy_ensemble.models.inputs import Inputs, tensor


def worst_direction(gradient: torch.Tensor, inputs: Inputs) -> torch.Tensor:
    """The loss's gradient by the words' vectors, at a root mean square of 1 in each sentence."""
    sentences = tensor(inputs.sentence_of_word, gradient)
    squares = gradient.square().mean(dim=1)
    sums = gradient.new_zeros(len(inputs.lengths)).index_add(0, sentences, squares)
    sizes = (sums / tensor(inputs.lengths, gradient)).sqrt()
    return gradient / (sizes[sentences, None] + 1e-12)
