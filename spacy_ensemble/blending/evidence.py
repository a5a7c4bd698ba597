"""Members' support as numbers that a linear model can weigh."""

import numpy as np

from spacy_ensemble.blending.candidates import ARC, CHOSEN, LABEL, Candidates
from spacy_ensemble.compiling import in_place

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
