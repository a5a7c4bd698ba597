"""Members' support as numbers that a linear model can weigh."""

import numpy as np
from numba import njit

from spacy_ensemble.blending.candidates import ARC, CHOSEN, HEAD, LABEL, Candidates

SHARED_FEATURES = 9  # four for each member follow
SURE = 1.0063  # `_soft_log` of 1
_SMOOTHING = np.float32(0.02)


def evidence(candidates: Candidates, rows: np.ndarray | None = None) -> np.ndarray:
    """A row of features for each candidate, or for those in `rows`."""
    if rows is None:
        return _evidence(candidates.support, candidates.distances)
    return _evidence(candidates.support[rows], candidates.distances[rows])


@njit(cache=True, inline="always")
def _soft_log(prob: np.float32) -> np.float32:
    """Close to a logarithm on [0, 1], scaled to that range, at a fraction of the cost."""
    return (np.sqrt(np.sqrt(prob + _SMOOTHING)) - np.float32(0.376)) * np.float32(1.6)


@njit(cache=True, fastmath=True)
def _evidence(support: np.ndarray, distances: np.ndarray) -> np.ndarray:
    members = support.shape[1]
    features = np.zeros((len(support), 4 * members + SHARED_FEATURES), np.float32)
    for row in range(len(support)):
        values = features[row]
        for member in range(members):
            for kind in (ARC, HEAD, LABEL):
                values[SHARED_FEATURES + 4 * member + kind] = _soft_log(support[row, member, kind])
                values[kind] += support[row, member, kind] / members
            values[SHARED_FEATURES + 4 * member + CHOSEN] = support[row, member, ARC]
        for kind in (ARC, HEAD, LABEL):
            values[3 + kind] = _soft_log(values[kind])
        values[6] = 1 / max(1, abs(distances[row]))
        values[7] = np.sqrt(np.float32(abs(distances[row]))) / 4
        values[8] = distances[row] < 0
    return features
