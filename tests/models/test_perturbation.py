import numpy as np
import pytest
import torch

from spacy_ensemble.blending.votes import Vote
from spacy_ensemble.models.encoding.encoder import Encoder, EncoderSettings, learn_lexicons
from spacy_ensemble.models.encoding.perturbation import worst_direction
from spacy_ensemble.models.heads.graph import GraphSettings
from spacy_ensemble.models.inputs import Inputs, Inventory, Targets
from spacy_ensemble.models.network import NeuralNetwork
from spacy_ensemble.models.word_features import WordTypes

INPUTS = Inputs(np.array([3, 2]), WordTypes(["we", "go", "on"]), np.array([0, 1, 2, 1, 0]))
ARCS = Vote.from_tree([2, 0, 2, 0, 1], ["dep", "root", "dep", "root", "dep"])
TARGETS = Targets(ARCS.relabelled(("dep", "root")), np.full(5, -1), np.full(5, -1))


def network_with(perturbation, **lexicons):
    torch.manual_seed(0)
    settings = EncoderSettings(
        width=14, dropout=0, word_dropout=0, ngram_dropout=0, perturbation=perturbation
    )
    encoder = Encoder(settings, learn_lexicons(settings, INPUTS, lexicons))
    return NeuralNetwork(encoder, GraphSettings(), Inventory(("dep", "root"), (), ()))


def gradient_with(perturbation):
    network = network_with(perturbation)
    network.learn(INPUTS, TARGETS)
    return torch.cat([p.grad.flatten() for p in network.parameters() if p.grad is not None])


def test_the_two_passes_add_up_to_one_in_the_tables_too():
    assert torch.allclose(gradient_with(1e-6), gradient_with(0), atol=1e-5)
    assert not torch.allclose(gradient_with(0.3), gradient_with(0), atol=1e-3)


def test_each_sentence_moves_equally_far_and_gets_harder():
    network = network_with(0)
    words = network.embed(INPUTS).detach().requires_grad_()
    loss = network.loss(words, INPUTS, TARGETS)
    direction = worst_direction(torch.autograd.grad(loss, words)[0], INPUTS)
    sizes = [float(part.square().mean()) for part in direction.split([3, 2])]
    assert sizes == pytest.approx([1, 1], abs=1e-3)
    assert network.loss(words + 0.1 * direction, INPUTS, TARGETS) > loss


def test_by_default_it_serves_small_treebanks_only():
    small, large = (network_with(0.3, training_words=np.array([n])) for n in (40_000, 400_000))
    assert small.encoder.perturbation > 0 == large.encoder.perturbation
