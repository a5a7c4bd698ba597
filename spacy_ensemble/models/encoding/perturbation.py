"""Adversarial training (Miyato, Dai and Goodfellow 2017): a second pass, on misleading inputs."""

import torch

from spacy_ensemble.models.inputs import Inputs, tensor

_SIZE = 0.25  # embeddings have a deviation of 1
_MOST_WORDS = 100_000  # on more, the second pass would add half an hour


def suitable_perturbation(training_words: int) -> float:
    return _SIZE if training_words <= _MOST_WORDS else 0.0


def worst_direction(gradient: torch.Tensor, inputs: Inputs) -> torch.Tensor:
    """The loss's gradient by the words' vectors, at a root mean square of 1 in each sentence."""
    sentences = tensor(inputs.sentence_of_word, gradient)
    sums = gradient.new_zeros(len(inputs.lengths)).index_add(
        0, sentences, gradient.square().mean(1)
    )
    sizes = (sums / tensor(inputs.lengths, gradient)).sqrt()
    return gradient / (sizes[sentences, None] + 1e-12)
