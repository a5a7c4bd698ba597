import numpy as np

from spacy_ensemble.compiling import compiled


@compiled
def attardi(scores: np.ndarray) -> np.ndarray:
    """Grow a tree from ROOT by the best arc that extends it, in O(n²).

    Attardi and Dell'Orletta (2009); LocTr in Simov et al. (2014). Greedy, so not exact.
    """
    n = len(scores)
    heads = np.zeros(n, np.int32)
    best = np.full(n, -np.inf)
    attached = np.zeros(n, np.bool_)
    newest = int(np.argmax(scores[:, 0]))
    for _ in range(n - 1):
        attached[newest] = True
        following = -1
        for word in range(n):
            if attached[word]:
                continue
            if scores[word, newest + 1] > best[word]:
                best[word], heads[word] = scores[word, newest + 1], newest + 1
            if following < 0 or best[word] > best[following]:
                following = word
        newest = following
    return heads
