"""Where a batch's arcs lie: the index arrays that the graph parser's scorers read.

Rows of head vectors are ROOT, then all the words of the batch.
"""

import numpy as np

from spacy_ensemble.compiling import compiled
from spacy_ensemble.decoding.rearrangement import neighbouring_siblings
from spacy_ensemble.models.inputs import Inputs

_STEPS = np.array([1, 2, 3, 4, 5, 6, 8, 11, 15, 22, 32, 64])
_SIZE_OF_GAP = _STEPS.searchsorted(np.arange(_STEPS[-1] + 1), side="right")
_TO_ROOT, IMPOSSIBLE = 0, len(_STEPS) + 1  # the latter is a word itself, or padding
DISTANCES = 2 * len(_STEPS) + 2


def padded_dependents(inputs: Inputs) -> np.ndarray:
    return inputs.padded_words


def padded_heads(inputs: Inputs) -> np.ndarray:
    """`[sentence, head]`: the row of each head vector, and 0 beyond a sentence's end."""
    steps = np.arange(inputs.padded_words.shape[1] + 1)
    if len(inputs.lengths) == 1:
        return steps[None]
    rows = (inputs.starts[:, None] + steps) * (steps <= inputs.lengths[:, None])
    rows[:, 0] = 0
    return rows


def distance_table(inputs: Inputs) -> np.ndarray:
    """`[sentence, word, head]`: each arc's class of distance."""
    return _distance_table(inputs.lengths)


def guide_arcs(inputs: Inputs) -> np.ndarray:
    """`[sentence, word, head]`: 1 for the arcs of the other parser's tree."""
    assert inputs.guide is not None
    heads = inputs.guide[inputs.padded_words]
    return (heads[:, :, None] == np.arange(heads.shape[1] + 1)).astype(np.float32)


def sibling_triples(heads: np.ndarray, inputs: Inputs) -> np.ndarray:
    """`[3, triples]`: head, inner and outer sibling, as places among all the words."""
    triples = []
    for start, n in zip(inputs.starts.tolist(), inputs.lengths.tolist(), strict=True):
        tree = heads[start : start + n]
        for word, head in enumerate(tree.tolist()):
            if head and (inner := neighbouring_siblings(tree, word, head - 1)[0]) >= 0:
                triples.append((start + head - 1, start + inner, start + word))
    return np.array(triples, np.int64).reshape(-1, 3).T.copy()


@compiled
def describe_arcs(positions: np.ndarray, words: np.ndarray, heads: np.ndarray) -> np.ndarray:
    """`[3, arcs]`: the word, the row of its head, and their class of distance."""
    arcs = np.empty((3, len(words)), np.int64)
    for arc, word in enumerate(words):
        start, head = word - positions[word], heads[arc]
        arcs[0, arc], arcs[1, arc] = word, start + head if head else 0
        arcs[2, arc] = _distance_class(word - start + 1, head)
    return arcs


@compiled
def _distance_table(lengths: np.ndarray) -> np.ndarray:
    table = np.full((len(lengths), lengths.max(), lengths.max() + 1), IMPOSSIBLE)
    for sentence, length in enumerate(lengths):
        for word in range(length):
            for head in range(length + 1):
                table[sentence, word, head] = _distance_class(word + 1, head)
    return table


@compiled(inline="always")
def _distance_class(word: int, head: int) -> int:
    size = _SIZE_OF_GAP[min(abs(head - word), len(_SIZE_OF_GAP) - 1)]
    return _TO_ROOT if head == 0 else IMPOSSIBLE + (size if head > word else -size)
