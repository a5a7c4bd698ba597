import numpy as np
import pytest
import torch
from torch import nn
from torch.nn import functional

from spacy_ensemble.models import layers
from spacy_ensemble.models.encoding.encoder import Encoder, EncoderSettings, learn_lexicons
from spacy_ensemble.models.heads.graph import GraphSettings
from spacy_ensemble.models.heads.tagging import SupertagSettings
from spacy_ensemble.models.heads.transition import TransitionSettings
from spacy_ensemble.models.inputs import Inputs, Inventory
from spacy_ensemble.models.network import NeuralNetwork
from spacy_ensemble.models.onnx.tracing import SWITCH, Exportable
from spacy_ensemble.models.word_features import WordTypes

INVENTORY = Inventory(("dep", "obj", "root"), ("X\t_\t_", "NOUN\tN\tA=b"), ("dep/L+", "root/L+R"))
HEADS = [
    GraphSettings(),
    TransitionSettings(),
    TransitionSettings(reverse=True),
    SupertagSettings(),
]


def batch(lengths, guided=False):
    guide = np.concatenate([np.arange(length) for length in lengths]) if guided else None
    return Inputs(np.array(lengths), WordTypes(["a"]), np.zeros(sum(lengths), int), guide=guide)


def network_with(head, **encoder):
    """No weight is left at zero, where it would hide a wrong operation."""
    torch.manual_seed(0)
    settings = EncoderSettings(word_width=8, char_width=8, width=14, **encoder)
    encoder = Encoder(settings, learn_lexicons(settings, batch([5]), {}))
    network = NeuralNetwork(encoder, head, INVENTORY).eval()
    for weights in network.parameters():
        nn.init.normal_(weights, std=0.2)
    return network


@pytest.fixture
def compared(monkeypatch):
    """Runs every traced method in torch too, and lists the largest gap by the method's name."""
    gaps, run = {}, Exportable.run

    def run_both(module, method, inputs, *values):
        results = run(module, method, inputs, *values)
        assert (method.__name__, inputs.is_one_sentence) in module._traces
        expected = method(inputs, *map(torch.as_tensor, values))
        for result, wanted in zip(results, expected, strict=True):
            wanted = wanted.numpy()
            assert result.shape == wanted.shape
            gap = np.abs(result - wanted)[wanted > -1000].max()  # the rest are impossible arcs
            gaps[method.__name__] = max(gap, gaps.get(method.__name__, 0))
        return results

    monkeypatch.setattr(Exportable, "run", run_both)
    return gaps


@pytest.mark.parametrize("head", HEADS)
@pytest.mark.parametrize("guided", [False, True])
@pytest.mark.parametrize(("depth", "tolerance"), [(0, 1e-4), (2, 0.1)], ids=["float", "int8"])
def test_every_traced_graph_agrees_with_torch(compared, head, guided, depth, tolerance):
    network = network_with(head, depth=depth, attention_width=8)
    with torch.inference_mode():
        for lengths in ([3, 20, 7], [1], [9], [2, 2]):  # traced on the first two
            inputs, words = batch(lengths, guided), torch.rand(sum(lengths), 16) * 2 - 1
            network.predict_bucket(words, inputs, with_tags=True)
            network.predict_bucket(words, inputs, with_tags=False)
            network.encoder.run(network.encoder.last_layer, inputs, words)
    if isinstance(head, GraphSettings):
        assert compared.pop("_score_labels") < 1e-4
    assert set(compared) == {"_score", "_score_tags_too", "last_layer"}
    assert max(compared.values()) < tolerance


class Custom(Exportable):
    def __init__(self, step):
        super().__init__()
        self.linear, self.step = nn.Linear(4, 4, bias=False), step

    def score(self, inputs, words):
        return [self.step(self.linear(words), inputs)]

    def check(self, lengths):
        inputs, words = batch(lengths), torch.randn(sum(lengths), 4)
        (result,) = self.run(self.score, inputs, words)
        assert np.allclose(result, self.score(inputs, words)[0].detach(), atol=1e-5)


@pytest.mark.parametrize(
    "layer", [torch.relu, nn.ReLU(), nn.LayerNorm(4), nn.Tanh(), nn.Dropout().eval()]
)
def test_common_layers_are_traced(layer):
    module = Custom(lambda words, _: layer(words))
    module.check([3, 2])
    assert module._traces


@pytest.mark.parametrize(
    "step",
    [
        lambda words, _: functional.softplus(words),
        lambda words, _: words.cumsum(0),
        lambda words, _: words[..., :2],
        lambda words, inputs: words * float(inputs.lengths.max()),
        lambda words, _: words + 1,  # ONNX Runtime refuses this graph
    ],
)
def test_what_cannot_be_traced_runs_in_torch_with_one_warning(step, caplog):
    module = Custom(step)
    module.check([3, 2])
    module.eval().check([7])
    assert len(caplog.records) == 1 and "Custom runs in torch" in caplog.text


def test_a_fault_in_the_module_itself_is_raised(caplog):
    with pytest.raises(ZeroDivisionError):
        Custom(lambda *_: 1 / 0).check([2])
    assert not caplog.records


def test_the_warning_comes_before_training(monkeypatch, caplog):
    monkeypatch.setattr(layers.Projection, "forward", lambda self, x: self.linear(x).erf())
    network_with(GraphSettings()).trace()
    assert "erf" in caplog.text


def test_the_switch_leaves_onnx_runtime_out(monkeypatch):
    monkeypatch.setenv(SWITCH, "0")
    module = Custom(lambda words, _: words.tanh())
    module.check([3])
    assert not module._traces
