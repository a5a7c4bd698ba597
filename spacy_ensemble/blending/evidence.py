"""Members' support as numbers that a linear model can weigh."""

import math

import numpy as np

from spacy_ensemble.blending.candidates import ARC, CHOSEN, LABEL, Candidates
from spacy_ensemble.compiling import deferred, in_place

SHARED_FEATURES = 9  # four for each member follow
SURE = 1.0063  # `_soft_log` of 1
_SMOOTHING = np.float32(0.02)


def evidence(candidates: Candidates, rows: np.ndarray | None = None, spare: int = 0) -> np.ndarray:
    """A row of features for each candidate, or for those in `rows`, and `spare` empty columns.

    A negative number in `rows` gives zeros.
    """
    support = candidates.support
    rows = np.arange(len(support)) if rows is None else rows
    features = np.zeros((len(rows), SHARED_FEATURES + 4 * support.shape[1] + spare), np.float32)
    _describe(support, candidates.distances, rows, features)
    return features


def weigh(
    features: np.ndarray,
    weights: np.ndarray,
    bias: float,
    labels: np.ndarray,
    label_biases: np.ndarray,
    *,
    as_probability: bool = False,
) -> np.ndarray:
    """A linear model's score for each row. With BLAS it would depend on the other rows."""
    if len(weights) != features.shape[1]:
        raise ValueError(f"{len(weights)} weights for {features.shape[1]} features")
    scores = np.empty(len(features), np.float32)
    _weigh(features, weights, bias, labels, label_biases, as_probability, scores)
    return scores


@deferred
def _weigh(
    features: np.ndarray,
    weights: np.ndarray,
    bias: float,
    labels: np.ndarray,
    label_biases: np.ndarray,
    as_probability: bool,
    scores: np.ndarray,
) -> None:
    for row in range(len(scores)):
        total = bias + label_biases[labels[row]]
        for column in range(len(weights)):
            total += np.float64(features[row, column]) * weights[column]
        scores[row] = 1 / (1 + math.exp(-total)) if as_probability else total


@in_place(fastmath=True)
def _soft_log(prob: np.float32) -> np.float32:
    """Close to a logarithm on [0, 1], scaled to that range, at a fraction of the cost."""
    return (np.sqrt(np.sqrt(prob + _SMOOTHING)) - np.float32(0.376)) * np.float32(1.6)


@in_place(fastmath=True)
def _describe(
    support: np.ndarray, distances: np.ndarray, rows: np.ndarray, features: np.ndarray
) -> None:
    members = support.shape[1]
    for row in range(len(rows)):
        candidate = rows[row]
        if candidate < 0:
            continue
        for member in range(members):
            first = SHARED_FEATURES + 4 * member
            for kind in range(LABEL + 1):
                features[row, first + kind] = _soft_log(support[candidate, member, kind])
                features[row, kind] += support[candidate, member, kind] / members
            features[row, first + CHOSEN] = support[candidate, member, ARC]
        for kind in range(LABEL + 1):
            features[row, 3 + kind] = _soft_log(features[row, kind])
        length = abs(distances[candidate])
        features[row, 6] = 1 / length if length else 1
        features[row, 7] = np.sqrt(np.float32(length)) / 4
        features[row, 8] = distances[candidate] < 0
