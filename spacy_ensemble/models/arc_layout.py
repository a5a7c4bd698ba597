"""Where a batch's arcs lie: the index arrays that the graph parser's scorers read.

Rows of head vectors are ROOT, then all the words of the batch.
"""

import numpy as np

from spacy_ensemble.compiling import deferred, in_place
from spacy_ensemble.decoding.rearrangement import neighbouring_siblings
from spacy_ensemble.models.inputs import Inputs, by_lengths

_STEPS = np.array([1, 2, 3, 4, 5, 6, 8, 11, 15, 22, 32, 64])
_TO_ROOT, IMPOSSIBLE = 0, len(_STEPS) + 1  # the latter is a word itself, or padding
DISTANCES = 2 * len(_STEPS) + 2
_FARTHEST = int(_STEPS[-1])
_GAPS = np.arange(-_FARTHEST, _FARTHEST + 1)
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
    longest = max(inputs.lengths.tolist())
    table = np.full((len(inputs.lengths), longest, longest + 1), IMPOSSIBLE)
    _fill_distances(inputs.lengths, table)
    return table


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
    found = np.empty((2, len(words)), np.int64)
    _describe_arcs(inputs.lengths, np.empty(len(inputs), np.int64), words, heads, found)
    return words, found[0], found[1]


@deferred
def _fill_distances(lengths: np.ndarray, table: np.ndarray) -> None:
    for sentence in range(len(lengths)):
        for word in range(lengths[sentence]):
            for head in range(lengths[sentence] + 1):
                table[sentence, word, head] = _distance_class(word + 1, head)


@deferred
def _describe_arcs(
    lengths: np.ndarray, starts: np.ndarray, words: np.ndarray, heads: np.ndarray, found: np.ndarray
) -> None:
    """`starts` is room for where each word's sentence starts."""
    start = 0
    for sentence in range(len(lengths)):
        for word in range(start, start + lengths[sentence]):
            starts[word] = start
        start += lengths[sentence]
    for arc in range(len(words)):
        start, head = starts[words[arc]], heads[arc]
        found[0, arc] = start + head if head else 0
        found[1, arc] = _distance_class(words[arc] - start + 1, head)


@in_place
def _distance_class(word: int, head: int) -> int:
    gap = head - word
    gap = _FARTHEST if gap > _FARTHEST else -_FARTHEST if gap < -_FARTHEST else gap
    return _CLASS_OF_GAP[gap + _FARTHEST] if head else _TO_ROOT
