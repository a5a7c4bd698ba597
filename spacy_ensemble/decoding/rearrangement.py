import numpy as np

from spacy_ensemble.compiling import compiled

_MIN_GAIN = 1e-6


@compiled
def rearrange(heads: np.ndarray, scores: np.ndarray, siblings: np.ndarray) -> np.ndarray:
    """Move one word at a time to the head that gains most, letting arcs cross.

    McDonald and Pereira (2006). `siblings` is as in `eisner`. The root stays the root.
    """
    n = len(heads)
    heads = heads.copy()
    while True:
        best_gain, best_word, best_head = _MIN_GAIN, -1, -1
        for word in range(n):
            if heads[word] == 0:
                continue
            now = _attachment(heads, scores, siblings, word, heads[word] - 1)
            for head in range(n):
                if head == word:
                    continue
                gain = _attachment(heads, scores, siblings, word, head) - now
                if gain > best_gain and not _dominates(heads, word, head):
                    best_gain, best_word, best_head = gain, word, head
        if best_word < 0:
            return heads
        heads[best_word] = best_head + 1


@compiled
def neighbouring_siblings(heads: np.ndarray, word: int, head: int) -> tuple[int, int]:
    """The dependents of `head` next to `word`, inward and outward, all from 0; -1 for none."""
    step = 1 if word > head else -1
    inner = word - step
    while inner != head and heads[inner] != head + 1:
        inner -= step
    outer = word + step
    while 0 <= outer < len(heads) and heads[outer] != head + 1:
        outer += step
    return (-1 if inner == head else inner), (outer if outer < len(heads) else -1)


@compiled
def _attachment(
    heads: np.ndarray, scores: np.ndarray, siblings: np.ndarray, word: int, head: int
) -> float:
    """What the tree's score gains from having `word` under `head`."""
    total = float(scores[word, head + 1])
    if len(siblings):
        inner, outer = neighbouring_siblings(heads, word, head)
        if inner >= 0:
            total += siblings[head, inner, word]
        if outer >= 0:
            total += siblings[head, word, outer]
        if inner >= 0 and outer >= 0:
            total -= siblings[head, inner, outer]
    return total


@compiled
def _dominates(heads: np.ndarray, ancestor: int, word: int) -> bool:
    while word >= 0 and word != ancestor:
        word = heads[word] - 1
    return word >= 0
