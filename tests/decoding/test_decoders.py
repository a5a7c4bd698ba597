from functools import cache
from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from toy import is_projective, is_tree

from spacy_ensemble.decoding import DECODERS, decode, decode_padded
from spacy_ensemble.decoding.marginals import tree_marginals
from spacy_ensemble.treebank.topology import children_of

# Small whole numbers make ties common.
SCORES = st.integers(1, 5).flatmap(
    lambda n: arrays(np.float32, (n, n + 1), elements=st.integers(-4, 4), fill=st.nothing())
)
seeded = settings(deadline=None, derandomize=True, max_examples=150, database=None)


@cache
def all_trees(n, projective=False):
    trees = filter(is_tree, product(range(n + 1), repeat=n))
    return [tree for tree in trees if not projective or is_projective(tree)]


def total(heads, scores, siblings=None):
    score = scores[range(len(heads)), heads].sum()
    for head, children in enumerate(children_of(heads) if siblings is not None else ()):
        left, right = [c for c in children if c < head], [c for c in children if c > head]
        for inner, outer in (*pairwise(left[::-1]), *pairwise(right)):
            score += siblings[head - 1, inner - 1, outer - 1]
    return score


@pytest.mark.parametrize(("decoder", "projective"), [("cle", False), ("eisner", True)])
@seeded
@given(SCORES)
def test_exact_decoders_match_enumeration(decoder, projective, scores):
    trees = all_trees(len(scores), projective)
    heads = tuple(decode(scores, decoder))
    assert heads in trees
    assert total(heads, scores) == max(total(tree, scores) for tree in trees)


@seeded
@given(SCORES, st.integers(0, 99))
def test_sibling_eisner_is_exact_and_rearranging_only_gains(scores, seed):
    n = len(scores)
    siblings = np.random.default_rng(seed).integers(-4, 5, (n, n, n)).astype(np.float32)
    best = max(total(tree, scores, siblings) for tree in all_trees(n, True))
    assert total(decode(scores, "eisner", siblings), scores, siblings) == best
    rearranged = decode(scores, "rearrange", siblings)
    assert is_tree(rearranged.tolist()) and total(rearranged, scores, siblings) >= best


@seeded
@given(SCORES)
def test_marginals_match_enumeration(scores):
    expected = np.zeros(scores.shape)
    for tree in all_trees(len(scores)):
        expected[range(len(tree)), tree] += np.exp(total(tree, scores))
    assert np.allclose(tree_marginals(scores), expected / expected[0].sum(), atol=1e-4)


@pytest.mark.parametrize("decoder", DECODERS)
def test_every_decoder_gives_one_rooted_trees_whatever_the_scores(decoder):
    rng = np.random.default_rng(0)
    lengths = np.array([1, 30, 7, 2])
    scores = rng.choice([0, 1, -5, -np.inf, np.nan], (4, 30, 31))
    scores[:, :, 0] += 10
    trees = np.split(decode_padded(scores, lengths, decoder), lengths.cumsum()[:-1])
    assert all(is_tree(tree.tolist()) for tree in trees)


@pytest.mark.parametrize("decoder", ["cle", "attardi", "rearrange"])
def test_crossing_arcs_can_win(decoder):
    heads = [3, 0, 2, 1]
    assert decode(np.diag([3, 1, 1, 1, 1])[heads], decoder).tolist() == heads


def test_attardi_keeps_its_first_choice_of_root():
    scores = np.array([[2, 0, 9], [1, 0, 0]])
    assert decode(scores, "attardi").tolist() == [0, 1]
    assert decode(scores, "cle").tolist() == [2, 0]
