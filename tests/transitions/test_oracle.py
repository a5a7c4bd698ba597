import random

import numpy as np
from toy import is_projective, random_heads

from spacy_ensemble.transitions import system
from spacy_ensemble.transitions.oracle import oracle
from spacy_ensemble.treebank import read_trees


def rebuilt(heads):
    state = system.initial(len(heads))
    for action in oracle(np.array(heads, np.int32)).tolist():
        assert system.is_legal(state, action)
        system.apply(state, action, 0)
    assert system.is_final(state)
    return state[system.HEAD, 1:-1].tolist()


def test_the_oracle_rebuilds_random_trees_and_swaps_only_for_crossing_arcs():
    rng = random.Random(0)
    for _ in range(500):
        heads = random_heads(rng, rng.randint(1, 14))
        assert rebuilt(heads) == heads
        assert (system.SWAP in oracle(np.array(heads, np.int32))) != is_projective(heads)


def test_the_oracle_rebuilds_every_real_tree_in_both_directions(shared_data):
    for path in shared_data.glob("ud/*/*.conllu"):
        for sentence in read_trees(path):
            heads = sentence.heads
            mirrored = [head and len(heads) + 1 - head for head in reversed(heads)]
            assert rebuilt(heads) == heads and rebuilt(mirrored) == mirrored, sentence.where()


def test_swap_waits_until_the_projective_parts_are_built():
    # "What do I need English for ?" takes 16 transitions in the thesis's Figure 2.8.
    actions = oracle(np.array([4, 4, 4, 0, 4, 1, 4], np.int32)).tolist()
    assert len(actions) == 16 and actions.index(system.SWAP) == 9
