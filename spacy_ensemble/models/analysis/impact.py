"""IMPACT: the share of a gradient's size that comes from each word (Falenska 2021, eq. 6.3).

A sentence is copied once for each quantity, so that one backward pass serves them all.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import torch

from spacy_ensemble.blending.votes import Vote
from spacy_ensemble.models.heads.transition_steps import FIRST_WORD_ROW, Direction, oracle_steps
from spacy_ensemble.models.inputs import Inputs
from spacy_ensemble.models.network import NeuralNetwork
from spacy_ensemble.transitions.features import compile_positions

POSITIONS = "s0 s1 b0 s2 b1 b2 s0L s0R s1L s1R s2L s2R b0L s0l s0r s1l s1r".split()
_PROBES = 6  # random directions that estimate the size of a vector's Jacobian


def impact_on_vectors(network: NeuralNetwork, sentence: Inputs) -> np.ndarray:
    """`[vector, word]`, in percent."""
    n = len(sentence)
    directions = torch.randn(
        n * _PROBES, network.encoder.width, generator=torch.Generator().manual_seed(0)
    )

    def probed(states: torch.Tensor, copies: Inputs) -> torch.Tensor:
        return states[copies.starts + np.arange(n).repeat(_PROBES)] * directions

    squares = _squared_gradients(network, sentence, n * _PROBES, probed)
    return _shares(squares.reshape(n, _PROBES, n).mean(axis=1))


def impact_on_arcs(network: NeuralNetwork, sentence: Inputs, tree: Vote) -> np.ndarray:
    """`[dependent, word]`, for the score of each arc of a graph parser's tree."""
    positions = np.arange(len(sentence))

    def scores(states: torch.Tensor, copies: Inputs) -> torch.Tensor:
        return network.head.score_arcs(states, copies)[0][positions, positions, tree.heads[:, 0]]  # type: ignore[union-attr]

    return _shares(_squared_gradients(network, sentence, len(sentence), scores))


def impact_on_transitions(
    network: NeuralNetwork, sentence: Inputs, tree: Vote
) -> tuple[np.ndarray, np.ndarray]:
    """`[step, word]` for the score of each transition that builds the tree, and the word at each of
    `POSITIONS` in that step, from 0, or -1."""
    head = network.head
    assert head is not None
    direction = Direction(sentence, head.settings.reverse)
    steps = oracle_steps(sentence, tree, direction, head.positions)
    watched = oracle_steps(sentence, tree, direction, compile_positions(" ".join(POSITIONS))).rows

    def scores(states: torch.Tensor, copies: Inputs) -> torch.Tensor:
        rows = steps.rows + (steps.rows >= FIRST_WORD_ROW) * copies.starts[:, None]
        vectors = head(states, copies)[0]
        outputs = head.action_output(head.hidden(vectors, replace(steps, rows=rows)))
        return outputs[np.arange(len(rows)), steps.actions]

    impact = _shares(_squared_gradients(network, sentence, len(steps.actions), scores))
    return impact, np.append([-1, -1], direction.order)[watched]


def _squared_gradients(
    network: NeuralNetwork,
    sentence: Inputs,
    quantities: int,
    compute: Callable[[torch.Tensor, Inputs], torch.Tensor],
) -> np.ndarray:
    copies, places = sentence.select(np.zeros(quantities, int))
    words = network.embed(sentence).detach()[places].requires_grad_()
    (gradient,) = torch.autograd.grad(
        compute(network.encoder(words, copies).last, copies).sum(), words
    )
    return gradient.square().sum(dim=1).view(quantities, len(sentence)).numpy()


def _shares(squares: np.ndarray) -> np.ndarray:
    norms = np.sqrt(squares)
    return 100 * norms / np.maximum(norms.sum(axis=1, keepdims=True), 1e-12)
