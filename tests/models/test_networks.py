import numpy as np
import pytest
import torch

from spacy_ensemble.models.analysis.ablation import AblatedNetwork
from spacy_ensemble.models.encoding.encoder import Encoder, EncoderSettings, learn_lexicons
from spacy_ensemble.models.heads.graph import GraphSettings
from spacy_ensemble.models.heads.tagging import SupertagSettings
from spacy_ensemble.models.heads.transition import TransitionSettings
from spacy_ensemble.models.heads.transition_steps import Direction
from spacy_ensemble.models.inputs import Inputs, Inventory
from spacy_ensemble.models.layers import Bags, dropout, embed_bags
from spacy_ensemble.models.network import NeuralNetwork
from spacy_ensemble.models.word_features import UNKNOWN, WORDS, Lexicon, WordTypes


def lengths_only(lengths):
    return Inputs(np.array(lengths), WordTypes(["a"]), np.zeros(sum(lengths), int))


@pytest.fixture(params=[GraphSettings(), TransitionSettings(reverse=True), SupertagSettings()])
def network_and_words(request):
    torch.manual_seed(0)
    settings = EncoderSettings(width=14, attention_width=8)
    encoder = Encoder(settings, learn_lexicons(settings, lengths_only([5]), {}))
    inventory = Inventory(("dep", "root"), (), ("dep/L+", "root/L+R"))
    return NeuralNetwork(encoder, request.param, inventory).eval(), torch.rand(30, 128) * 8 - 4


def scores(network, words, lengths):
    return network.run(network._score, lengths_only(lengths), words)[-1]


def test_int8_scores_are_the_same_in_any_batch(network_and_words):
    network, words = network_and_words
    words[23:] *= 0.1
    together, alone = scores(network, words, [3, 20, 7]), scores(network, words[23:], [7])
    assert np.allclose(together[-7:], alone[-7:], atol=1e-6)


@pytest.mark.parametrize("bound", [1.5, np.inf])
def test_compiled_sums_equal_torchs(bound):
    shared = Bags(np.array([3, 3, 0, 8, 1]), np.array([0, 1, 5]), np.array([1, 0, 1]))
    bags = (
        torch.randn(2, 9, 16),
        [shared, Bags(np.array([2, 7, 2]), np.arange(4), np.arange(3))],
        bound,
    )
    with torch.inference_mode():
        compiled = embed_bags(*bags)
    assert torch.allclose(compiled, embed_bags(*bags), atol=1e-5)


def test_dropout_keeps_the_mean():
    dropped = dropout(torch.ones(100_000), 0.25)
    assert float((dropped == 0).float().mean()) == pytest.approx(0.25, abs=0.01)
    assert float(dropped.mean()) == pytest.approx(1, abs=0.02)


def test_a_lexicon_knows_its_own_words_whatever_their_case_and_unicode_form():
    lexicon = Lexicon(WordTypes(["café", "한국"]).features[0])
    found = lexicon.rows(WordTypes(["한국", "CAFE\u0301", "cafe"]).features[0])
    assert found.tolist() == [2, 1, UNKNOWN]


def test_a_hidden_word_reaches_no_vector_of_its_view():
    settings = EncoderSettings(width=8)
    inputs = Inputs(np.array([4]), WordTypes(list("abcd")), np.arange(4))
    encoder = Encoder(settings, learn_lexicons(settings, inputs, {}))
    inventory = Inventory(("dep", "root"), (), ())
    network = AblatedNetwork(encoder, TransitionSettings(hide="s0L"), inventory).eval()
    words = torch.randn(4, encoder.input_width, requires_grad=True)
    vectors, _ = network._encode_views(words, inputs, Direction(inputs, False), np.array([[0, 3]]))
    vectors.sum().backward()
    assert words.grad.any(dim=1).tolist() == [True, True, False, True]


def test_only_equal_lexicons_share_their_rows():
    types = WordTypes(["a", "b", "c"])
    hashes = types.features[WORDS]
    lexicons = Lexicon(hashes[:2]), Lexicon(hashes[:2].copy()), Lexicon(hashes[1::-1])
    first, equal, other = (types.rows_in(lexicon, WORDS, "") for lexicon in lexicons)
    assert first is equal
    assert (first.tolist(), other.tolist()) == ([1, 2, UNKNOWN], [2, 1, UNKNOWN])
