"""How well confidences tell right arcs from wrong ones.

An open head is no prediction. Its confidence is NaN here, and it counts nowhere.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from spacy_ensemble.errors import InputError
from spacy_ensemble.treebank import NO_HEAD, Sentence
from spacy_ensemble.treebank.annotations import arc_confidences


@dataclass(frozen=True)
class Bin:
    arcs: int
    confidence: float
    accuracy: float


def reliability(confidence: np.ndarray, right: np.ndarray, bins: int = 10) -> list[Bin]:
    """The non-empty ones of `bins` equally wide confidence ranges."""
    confidence, right = _predicted(confidence, right)
    index = np.minimum((confidence * bins).astype(int), bins - 1)
    members = (index == number for number in np.unique(index))
    return [Bin(int(m.sum()), float(confidence[m].mean()), float(right[m].mean())) for m in members]


def calibration_error(confidence: np.ndarray, right: np.ndarray) -> float:
    """The mean gap between confidence and accuracy over ten bins, weighted by their size."""
    bins = reliability(confidence, right)
    return sum(b.arcs * abs(b.confidence - b.accuracy) for b in bins) / sum(b.arcs for b in bins)


def errors_among_least_confident(
    confidence: np.ndarray, right: np.ndarray, share: float = 0.2
) -> float:
    """The percentage of all errors that lie in that share of the arcs."""
    confidence, right = _predicted(confidence, right)
    least_confident = np.argsort(confidence, kind="stable")[: round(share * len(right))]
    return 100 * int((~right[least_confident]).sum()) / max(1, int((~right).sum()))


def confidences_of(sentences: Sequence[Sentence]) -> np.ndarray | None:
    """Every word's confidence, or None unless all words with a head have one."""
    try:
        values = [value for sentence in sentences for value in arc_confidences(sentence)]
    except InputError:
        return None
    has_head = np.array([head != NO_HEAD for sentence in sentences for head in sentence.heads])
    confidence = np.where(has_head, np.array(values, float), np.nan)
    return confidence if has_head.any() and not np.isnan(confidence[has_head]).any() else None


def _predicted(confidence: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    has_head = ~np.isnan(confidence)
    return confidence[has_head], right[has_head]
