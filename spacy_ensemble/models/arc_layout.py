"""Where a batch's arcs lie: the index arrays that the graph parser's scorers read.

Rows of head vectors are ROOT, then all the words of the batch.
"""

import numpy as np

from spacy_ensemble.decoding.rearrangement import neighbouring_siblings
from spacy_ensemble.models.inputs import Inputs, by_lengths

_STEPS = np.array([1, 2, 3, 4, 5, 6, 8, 11, 15, 22, 32, 64])
_TO_ROOT, IMPOSSIBLE = 0, len(_STEPS) + 1  # the latter is a word itself, or padding
DISTANCES = 2 * len(_STEPS) + 2
_GAPS = np.arange(-_STEPS[-1], _STEPS[-1] + 1)
_CLASS_OF_GAP = IMPOSSIBLE + np.sign(_GAPS) * _STEPS.searchsorted(abs(_GAPS), side="right")


def padded_dependents(inputs: Inputs) -> np.ndarray:
    return inputs.padded_words


def padded_heads(inputs: Inputs) -> np.ndarray:
    """`[sentence, head]`: the row of each head vector, and 0 beyond a sentence's end."""
    steps = np.arange(inputs.padded_words.shape[1] + 1)
    rows = (inputs.starts[:, None] + steps) * (steps <= inputs.lengths[:, None])
    rows[:, 0] = 0
    return rows


@by_lengths
def distance_table(inputs: Inputs) -> np.ndarray:
    """`[sentence, word, head]`: each arc's class of distance."""
    heads, lengths = np.arange(inputs.lengths.max() + 1), inputs.lengths[:, None, None]
    words = heads[1:, None]
    return np.where(
        np.maximum(words, heads) <= lengths, _distance_classes(words, heads), IMPOSSIBLE
    )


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


def describe_arcs(inputs: Inputs, words: np.ndarray, heads: np.ndarray) -> tuple[np.ndarray, ...]:
    """For each arc the word, the row of its head, and their class of distance."""
    if len(inputs.lengths) == 1:
        return words, heads, distance_table(inputs)[0, words, heads]
    positions = inputs.position_of_word[words]
    return words, (words - positions + heads) * (heads > 0), _distance_classes(positions + 1, heads)


def _distance_classes(words: np.ndarray, heads: np.ndarray) -> np.ndarray:
    return np.where(
        heads == 0, _TO_ROOT, _CLASS_OF_GAP.take(heads - words + _STEPS[-1], mode="clip")
    )
