"""Whether two parsers' scores differ by more than chance."""

from collections.abc import Sequence

import numpy as np

_ROUNDS = 10_000
SMALLEST_P_VALUE = 1 / (1 + _ROUNDS)


def sentence_gaps(
    one: np.ndarray, other: np.ndarray, lengths: Sequence[int] | np.ndarray
) -> np.ndarray:
    """How many more words of each sentence the first parser got right."""
    return np.add.reduceat(one.astype(int) - other.astype(int), np.cumsum(lengths) - lengths)


def paired_p_value(one: np.ndarray, other: np.ndarray, lengths: Sequence[int]) -> float:
    """Two-sided paired randomisation test on whole sentences, whose errors go together.

    `one` and `other` say for each gold word whether that parser got it right.
    """
    gaps = sentence_gaps(one, other, lengths)
    # Sentences with the same gap are interchangeable, so one binomial draw flips them all.
    sizes, counts = np.unique(np.abs(gaps), return_counts=True)
    kept = np.random.default_rng(0).binomial(counts, 0.5, (_ROUNDS, len(sizes)))
    chance_gaps = np.abs((2 * kept - counts) @ sizes)
    return (1 + int((chance_gaps >= abs(gaps.sum())).sum())) / (1 + _ROUNDS)
