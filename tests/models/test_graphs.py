import numpy as np
import pytest

from spacy_ensemble.models.onnx.graphs import Graph


def test_each_kind_of_attribute_and_a_large_constant_reach_the_runtime():
    graph, weights = Graph(), np.random.default_rng(0).normal(size=(300, 200)).astype(np.float32)
    given = graph.input(np.float32)
    total = graph.node("Add", [given, graph.constant(weights.T)])
    leaky = graph.node("LeakyRelu", [total], alpha=0.25)
    turned = graph.node("Transpose", [leaky], perm=(1, 0))
    doubled = graph.node("Concat", [turned, turned], axis=-1)
    summed = graph.node("Einsum", [doubled], equation="ij->i")
    (result,) = graph.start_session([summed]).run(None, {given: np.ones(300, np.float32)})
    expected = 2 * np.maximum(weights + 1, (weights + 1) / 4).sum(axis=1)
    assert np.allclose(result, expected, atol=1e-2)


@pytest.mark.parametrize("dtype", "f4 f8 u1 i1 i4 i8 bool".split())
@pytest.mark.parametrize("shape", [(), (2, 3)])
def test_constants_keep_their_type_and_shape(dtype, shape):
    graph = Graph()
    copy = graph.node("Identity", [graph.constant(np.ones(shape, dtype))])
    (result,) = graph.start_session([copy]).run(None, {})
    assert (result.dtype, result.shape, result.all()) == (dtype, shape, True)
