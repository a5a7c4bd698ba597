"""Members' support as numbers that a linear model can weigh."""

import numpy as np

from spacy_ensemble.blending.candidates import ARC, CHOSEN, LABEL, Candidates
from spacy_ensemble.compiling import in_place

SHARED_FEATURES = 9  # four for each member follow
SURE = 1.0063  # `_soft_log` of 1
_SMOOTHING = np.float32(0.02)


def evidence(candidates: Candidates, rows: np.ndarray | None = None) -> np.ndarray:
    """A row of features for each candidate, or for those in `rows`."""
    support, distances = candidates.support, candidates.distances
    if rows is not None:
        support, distances = support[rows], distances[rows]
    features = np.zeros((len(support), SHARED_FEATURES + 4 * support.shape[1]), np.float32)
    _describe(support, distances, features)
    return features


@in_place(fastmath=True)
def _soft_log(prob: np.float32) -> np.float32:
    """Close to a logarithm on [0, 1], scaled to that range, at a fraction of the cost."""
    return (np.sqrt(np.sqrt(prob + _SMOOTHING)) - np.float32(0.376)) * np.float32(1.6)


@in_place(fastmath=True)
def _describe(support: np.ndarray, distances: np.ndarray, features: np.ndarray) -> None:
    members = support.shape[1]
    for row in range(len(support)):
        for member in range(members):
            first = SHARED_FEATURES + 4 * member
            for kind in range(LABEL + 1):
                features[row, first + kind] = _soft_log(support[row, member, kind])
                features[row, kind] += support[row, member, kind] / members
            features[row, first + CHOSEN] = support[row, member, ARC]
        for kind in range(LABEL + 1):
            features[row, 3 + kind] = _soft_log(features[row, kind])
        features[row, 6] = 1 / max(1, abs(distances[row]))
        features[row, 7] = np.sqrt(np.float32(abs(distances[row]))) / 4
        features[row, 8] = distances[row] < 0
