import numpy as np

_FLOOR = 1e-12  # keeps the matrix invertible when the likely arcs alone form no tree


def tree_marginals(scores: np.ndarray) -> np.ndarray:
    """Each arc's probability when trees are weighted by exp(score), in O(n³).

    The matrix-tree theorem for one root (Koo et al. 2007). The result has the shape of `scores`.
    """
    weights = np.exp(scores.astype(np.float64) - scores.max(axis=1, keepdims=True)) + _FLOOR
    root, arcs = weights[:, 0], weights[:, 1:]
    np.fill_diagonal(arcs, 0)
    laplacian = np.diag(arcs.sum(axis=1)) - arcs
    laplacian[:, 0] = root
    gradient = np.linalg.inv(laplacian).T
    marginals = np.empty_like(weights)
    marginals[:, 0] = root * gradient[:, 0]
    gradient[:, 0] = 0
    marginals[:, 1:] = arcs * (np.diag(gradient)[:, None] - gradient)
    return marginals.clip(0, 1)
