import numpy as np
import pytest
import torch

from spacy_ensemble.blending.votes import Vote
from spacy_ensemble.models.encoding.encoder import Encoder, EncoderSettings, learn_lexicons
from spacy_ensemble.models.heads.graph import GraphSettings
from spacy_ensemble.models.inputs import Inputs, Inventory, Targets
from spacy_ensemble.models.network import NeuralNetwork
from spacy_ensemble.models.word_features import WordTypes


def loss_with(tag_loss, tags):
    inputs = Inputs(np.array([2]), WordTypes(["dogs", "bark"]), np.arange(2))
    arcs = Vote.from_tree([2, 0], ["nsubj", "root"])
    inventory = Inventory(arcs.label_names, ("NOUN\t_\t_", "VERB\t_\t_"), ())
    settings = EncoderSettings(tag_loss=tag_loss)
    torch.manual_seed(0)
    encoder = Encoder(settings, learn_lexicons(settings, inputs, {}))
    network = NeuralNetwork(encoder, GraphSettings(), inventory).eval()
    return network.learn(inputs, Targets(arcs, np.array(tags), np.full(2, -1)))


def test_tag_loss_weighs_the_tags_and_not_the_arcs():
    of_arcs = loss_with(1, tags=[-1, -1])
    of_tags = loss_with(1, tags=[0, 1]) - of_arcs
    assert of_tags > 0
    assert loss_with(2, tags=[0, 1]) == pytest.approx(of_arcs + 2 * of_tags, rel=1e-4)
