"""Counts, for every subset of members at once, the words that its vote would get right.

Each word is voted on alone, with no tree to fit into, so this only ranks the subsets roughly.
"""

import numpy as np

from spacy_ensemble.blending.candidates import CHOSEN, Candidates, Truth
from spacy_ensemble.compiling import compiled
from spacy_ensemble.evaluation.attachment import base_label_ids

_LOW_MEMBERS = 10  # subsets of these are the inner, vectorised loop
_GOLD_HEAD, _GOLD_LABEL, _OTHER_HEAD, _OTHER_LABEL = range(4)


def screen(
    candidates: Candidates,
    truth: Truth,
    fold_of_word: np.ndarray,
    weights: np.ndarray,
    average: bool,
) -> np.ndarray:
    """`[fold, subset]`, where a subset's bit `m` stands for member `m`.

    Words that all members get right are left out, since they count the same for every subset.
    """
    members = len(weights)
    voters = (candidates.support[:, :, CHOSEN].astype(np.int64) << np.arange(members)).sum(axis=1)
    bases = base_label_ids(candidates.label_names)[candidates.labels]
    patterns: dict[tuple, int] = {}
    for word, fold in enumerate(fold_of_word.tolist()):
        rivals = range(candidates.offsets[word], candidates.offsets[word + 1])
        groups: dict[tuple[int, int], int] = {}
        for one in rivals:
            keys = [(_OTHER_HEAD, candidates.heads[one])]
            if truth.head[one]:
                keys = [
                    (_GOLD_HEAD, 0),
                    (_GOLD_LABEL, 0) if truth.labelled[one] else (_OTHER_LABEL, bases[one]),
                ]
            for key in keys:
                groups[key] = groups.get(key, 0) | int(voters[one])
        if groups.get((_GOLD_LABEL, 0), 0) not in (0, 2**members - 1):
            pattern = (fold, *sorted((kind, mask) for (kind, _), mask in groups.items()))
            patterns[pattern] = patterns.get(pattern, 0) + 1
    # A hair more weight for earlier members breaks ties as the blender does.
    weights = weights * (1 + 1e-3 * 0.7 ** np.arange(members))
    low = min(members, _LOW_MEMBERS)
    counts = np.zeros((fold_of_word.max() + 1, 2 ** (members - low), 2**low), np.int32)
    tables = [
        _subset_sums(part)
        for values in (weights, np.ones(members))
        for part in (values[:low], values[low:])
    ]
    for (fold, *groups_of_pattern), words in patterns.items():
        _count_pattern(counts[fold], np.array(groups_of_pattern), words, average, *tables)
    return counts.reshape(len(counts), -1)


def _subset_sums(values: np.ndarray) -> np.ndarray:
    sums = np.zeros(1, np.float32)
    for value in values:
        sums = np.append(sums, sums + np.float32(value))
    return sums


@compiled(fastmath=True, error_model="numpy")
def _count_pattern(
    counts: np.ndarray,
    groups: np.ndarray,
    words: int,
    average: bool,
    low_weight: np.ndarray,
    high_weight: np.ndarray,
    low_size: np.ndarray,
    high_size: np.ndarray,
) -> None:
    """`groups` has a row of kind and voters for each head, and for each label of the gold head."""
    size = counts.shape[1]
    lows = np.arange(size)
    weight, voters = np.empty((2, len(groups), size), np.float32)
    for group in range(len(groups)):
        weight[group], voters[group] = (
            low_weight[lows & groups[group, 1]],
            low_size[lows & groups[group, 1]],
        )
    best = np.empty((4, size), np.float32)
    for high in range(counts.shape[0]):
        best[:] = 0
        for group in range(len(groups)):
            kind, mask = groups[group, 0], high & (groups[group, 1] // size)
            extra, extra_voters = high_weight[mask], high_size[mask] + np.float32(1e-6)
            target, group_weight, group_voters = best[kind], weight[group], voters[group]
            if average and kind in (_GOLD_HEAD, _OTHER_HEAD):
                for low in range(size):
                    target[low] = max(
                        target[low],
                        (group_weight[low] + extra) / (group_voters[low] + extra_voters),
                    )
            else:
                for low in range(size):
                    target[low] = max(target[low], group_weight[low] + extra)
        row, step = counts[high], np.int32(words)
        head, other_head, label, other_label = (
            best[_GOLD_HEAD],
            best[_OTHER_HEAD],
            best[_GOLD_LABEL],
            best[_OTHER_LABEL],
        )
        for low in range(size):
            row[low] += (
                step
                if (head[low] > other_head[low]) & (label[low] > other_label[low])
                else np.int32(0)
            )
