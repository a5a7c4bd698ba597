"""Scores of a configuration, from weights laid out for the search loop."""

from typing import NamedTuple

import numpy as np

from spacy_ensemble.compiling import in_place
from spacy_ensemble.transitions.system import ACTIONS

RELU, CUBE, LINEAR = range(3)
_ZERO = np.float32(0)
_PRIME = np.uint64(0x9E3779B97F4A7C15)


class Scorer(NamedTuple):
    """A feed-forward or a linear scorer. Its outputs are the four actions, then the labels
    of LEFT_ARC, then those of RIGHT_ARC. Arrays that a kind does not use are empty.

    Rows of `word_vectors` and `word_ids`: ROOT, "no word", then all the words of a batch.
    """

    kind: int
    positions: np.ndarray
    root_labels: np.ndarray  # [labels]: whether the label belongs on the arc from ROOT
    word_vectors: np.ndarray  # [rows, positions, hidden], already through the first layer
    category_vectors: np.ndarray  # [categories, hidden]
    weights: np.ndarray  # [outputs, hidden], or [1, hashed weights] when linear
    bias: np.ndarray  # [outputs]
    word_ids: np.ndarray  # [rows, attributes]
    templates: np.ndarray  # [templates, parts, (position or category slot, attribute or -1)]


@in_place
def row_of(word: int, n: int, first_row: int) -> int:
    return 0 if word == 0 else 1 if word > n else first_row + word - 1


@in_place(fastmath=True)
def fill_hidden(
    scorer: Scorer, rows: np.ndarray, categories: np.ndarray, hidden: np.ndarray
) -> None:
    """The hidden layer or, for a linear scorer, the outputs themselves."""
    width = len(hidden)
    for unit in range(width):
        hidden[unit] = 0
    if scorer.kind == LINEAR:
        for template in range(len(scorer.templates)):
            feature = hash_template(scorer, template, rows, categories)
            for unit in range(width):
                hidden[unit] += scorer.weights[0, feature + unit]
        return
    for position in range(len(rows)):
        vector = scorer.word_vectors[rows[position], position]
        for unit in range(width):
            hidden[unit] += vector[unit]
    for slot in range(len(categories)):
        vector = scorer.category_vectors[categories[slot]]
        for unit in range(width):
            hidden[unit] += vector[unit]
    for unit in range(width):
        value = hidden[unit]
        hidden[unit] = (
            value * value * value if scorer.kind == CUBE else value if value > 0 else _ZERO
        )


@in_place(fastmath=True)
def fill_outputs(scorer: Scorer, hidden: np.ndarray, first: int, outputs: np.ndarray) -> None:
    """Outputs from `first` on, so that labels are scored only where an arc is likely."""
    if scorer.kind == LINEAR:
        for index in range(len(outputs)):
            outputs[index] = hidden[first + index]
        return
    for index in range(len(outputs)):
        weights = scorer.weights[first + index]
        total = scorer.bias[first + index]
        for unit in range(len(hidden)):
            total += weights[unit] * hidden[unit]
        outputs[index] = total


@in_place
def first_label_output(action: int, labels: int) -> int:
    return len(ACTIONS) + (action - 1) * labels


@in_place
def hash_template(
    scorer: Scorer, template: int, rows: np.ndarray, categories: np.ndarray
) -> np.int64:
    """Where this feature's weights start, one for each output."""
    key = np.uint64(template + 1)
    for part in range(scorer.templates.shape[1]):
        slot, attribute = scorer.templates[template, part, 0], scorer.templates[template, part, 1]
        if slot >= 0:
            value = categories[slot] if attribute < 0 else scorer.word_ids[rows[slot], attribute]
            key = (key * _PRIME + np.uint64(value)) * _PRIME
            key ^= key >> np.uint64(32)
    return np.int64(key % np.uint64(scorer.weights.shape[1] - len(scorer.bias)))
