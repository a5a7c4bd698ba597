from typing import Any

import numpy as np

from spacy_ensemble.compiling import compiled

_COMPLETE, _INCOMPLETE, _SIBLINGS = 0, 1, 2


@compiled
def eisner(scores: np.ndarray, siblings: np.ndarray) -> np.ndarray:
    """The best projective tree, in O(n³) (Eisner 1996; McDonald and Pereira 2006).

    `siblings[head, inner, outer]`, counted from 0, scores two neighbouring dependents on one
    side of a head. An empty array gives the first-order algorithm.
    """
    n = len(scores)
    # [head, other end] for complete and incomplete spans; [left, right] for sibling spans.
    complete = np.zeros((n, n))
    complete_by_end = np.zeros((n, n))  # its transpose, so that inner loops read along rows
    incomplete = np.zeros((n, n))
    between = np.zeros((n, n))
    split = np.zeros((3, n, n), np.int32)
    for width in range(1, n):
        for left in range(n - width):
            right = left + width
            best = -np.inf
            for middle in range(left, right):
                total = complete[left, middle] + complete[right, middle + 1]
                if total > best:
                    best, split[_SIBLINGS, left, right] = total, middle
            between[left, right] = between[right, left] = best
            for head, end, step in ((left, right, 1), (right, left, -1)):
                best, split[_INCOMPLETE, head, end] = between[left, right], -1
                if len(siblings):
                    best, split[_INCOMPLETE, head, end] = complete[end, head + step], head
                    for inner in range(head + step, end, step):
                        total = incomplete[head, inner] + between[end, inner]
                        total += siblings[head, inner, end]
                        if total > best:
                            best, split[_INCOMPLETE, head, end] = total, inner
                incomplete[head, end] = best + scores[end, head + 1]
                best = -np.inf
                for last in range(head + step, end + step, step):
                    total = incomplete[head, last] + complete_by_end[end, last]
                    if total > best:
                        best, split[_COMPLETE, head, end] = total, last
                complete[head, end] = complete_by_end[end, head] = best
    root = np.argmax(scores[:, 0] + complete_by_end[0] + complete_by_end[n - 1])
    return _read_tree(split, root)


@compiled
def _read_tree(split: np.ndarray, root: int) -> np.ndarray:
    n = split.shape[1]
    heads = np.zeros(n, np.int32)
    spans = [(_COMPLETE, root, 0), (_COMPLETE, root, n - 1)]
    while spans:
        kind, head, end = spans.pop()
        if head == end:
            continue
        middle: Any = np.int64(split[kind, head, end])
        if kind == _COMPLETE:
            spans.append((_INCOMPLETE, head, middle))
            spans.append((_COMPLETE, middle, end))
        elif kind == _SIBLINGS:
            spans.append((_COMPLETE, head, middle))
            spans.append((_COMPLETE, end, middle + 1))
        else:
            heads[end] = head + 1
            if middle < 0:
                spans.append((_SIBLINGS, min(head, end), max(head, end)))
            elif middle == head:
                spans.append((_COMPLETE, end, head + (1 if end > head else -1)))
            else:
                spans.append((_INCOMPLETE, head, middle))
                spans.append((_SIBLINGS, min(middle, end), max(middle, end)))
    return heads
