"""In which order to check arcs, and what checking them gains."""

from collections.abc import Sequence

import numpy as np

from spacy_ensemble.treebank import NO_HEAD, Column, Sentence
from spacy_ensemble.treebank.annotations import arc_confidences
from spacy_ensemble.treebank.checked import checked

_PERCENT_CHECKED = (0, 1, 2, 5, 10, 15, 20, 25, 30, 40, 50, 60, 70, 80, 90, 100)


def review_order(sentences: Sequence[Sentence]) -> np.ndarray:
    """The file's words, from 0: open heads, then by rising confidence, then those without one.

    Arcs that a person has checked come last.
    """
    confidence = np.array([value for s in sentences for value in arc_confidences(s)], dtype=float)
    has_head = np.array([head != NO_HEAD for sentence in sentences for head in sentence.heads])
    is_checked = np.array([flag for s in sentences for flag in checked(s, Column.HEAD)])
    return np.lexsort((confidence, has_head, is_checked))


def correction_curve(order: np.ndarray, right: np.ndarray) -> list[dict[str, float]]:
    """LAS as more and more arcs are checked and set to gold, in `order` and in random order.

    The random figure is the exact expectation over all orders.
    """
    words, errors = len(right), int((~right).sum())
    corrected = np.concatenate([[0], np.cumsum(~right[order])]).tolist()
    curve = []
    for percent in _PERCENT_CHECKED:
        arcs = round(words * percent / 100)
        curve.append(
            {
                "percent_checked": percent,
                "arcs_checked": arcs,
                "arcs_corrected": corrected[arcs],
                "las": 100 * (words - errors + corrected[arcs]) / words,
                "random_las": 100 * (words - errors + errors * arcs / words) / words,
            }
        )
    return curve
