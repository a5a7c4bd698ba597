import numpy as np
import pytest
import torch

from spacy_ensemble.models.ablation import AblatedNetwork
from spacy_ensemble.models.encoder import Encoder, EncoderSettings, learn_lexicons
from spacy_ensemble.models.inputs import Inputs, Inventory
from spacy_ensemble.models.layers import BiLSTM, dropout
from spacy_ensemble.models.transition import TransitionSettings
from spacy_ensemble.models.transition_steps import Direction
from spacy_ensemble.models.word_features import UNKNOWN, Lexicon, WordTypes


def run(layer, words, lengths):
    with torch.inference_mode():
        return layer(words, Inputs(np.array(lengths), WordTypes(["a"]), np.zeros(len(words), int)))


@pytest.fixture
def layer_and_words():
    torch.manual_seed(0)
    return BiLSTM(20, 14, input_bound=1.0).eval(), torch.rand(30, 20) * 2 - 1


def test_int8_is_close_to_plain_torch(layer_and_words):
    layer, words = layer_and_words
    quick = run(layer, words, [3, 20, 7])
    layer.use_int8 = False
    assert 0 < (quick - run(layer, words, [3, 20, 7])).abs().max() < 0.02


def test_int8_states_are_the_same_in_any_batch(layer_and_words):
    layer, words = layer_and_words
    words[23:] *= 0.1
    assert torch.equal(run(layer, words, [3, 20, 7])[23:], run(layer, words[23:], [7]))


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
    inventory = Inventory(("dep", "root"), ("root",), (), ())
    network = AblatedNetwork(encoder, TransitionSettings(hide="s0L"), inventory).eval()
    words = torch.randn(4, encoder.input_width, requires_grad=True)
    vectors, _ = network._encode_views(words, inputs, Direction(inputs, False), np.array([[0, 3]]))
    vectors.sum().backward()
    assert words.grad.any(dim=1).tolist() == [True, True, False, True]
