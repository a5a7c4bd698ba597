"""Turns a winner's share of the vote into the probability that it is right."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numba import njit

from spacy_ensemble.blending.candidates import ARC, CHOSEN, Candidates
from spacy_ensemble.blending.election import NO_CANDIDATE, Outcome
from spacy_ensemble.blending.evidence import SHARED_FEATURES, SURE, evidence

_LABEL_SCALE = 0.5  # shrinks labels' own biases more than the other weights
_REGULARISATION = 0.3


@dataclass(frozen=True)
class Calibration:
    """A logistic model over the winner's support, its rivals and its neighbours in the tree."""

    weights: np.ndarray
    bias: float
    label_biases: dict[str, float]

    @classmethod
    def fit(
        cls, elections: Sequence[tuple[Candidates, Outcome]], right: np.ndarray, known: np.ndarray
    ) -> "Calibration":
        """`elections` come from weights fitted on other sentences. Only `known` words count."""
        from scipy import sparse
        from sklearn.linear_model import LogisticRegression

        features = np.concatenate([_features(*election) for election in elections])[known]
        labels = [label for _, outcome in elections for label in outcome.tree.tree_labels]
        names, label_ids = np.unique(np.array(labels)[known], return_inverse=True)
        by_label = sparse.eye(len(names), format="csr")[label_ids] * _LABEL_SCALE
        table = sparse.hstack([sparse.csr_matrix(features), by_label], format="csr")
        # One imaginary arc of each kind keeps the fit defined when every arc is right.
        table = sparse.vstack([table, sparse.csr_matrix(table.mean(axis=0).repeat(2, axis=0))])
        model = LogisticRegression(C=_REGULARISATION, solver="newton-cholesky")
        model.fit(table, np.append(right[known], [False, True]))
        weights, by_name = np.split(model.coef_[0], [features.shape[1]])
        return cls(
            weights.astype(np.float32),
            float(model.intercept_[0]),
            dict(zip(names.tolist(), (by_name * _LABEL_SCALE).tolist(), strict=True)),
        )

    def __call__(self, candidates: Candidates, outcome: Outcome) -> np.ndarray:
        biases = candidates.per_label(self.label_biases)[outcome.tree.labels[:, 0]]
        logits = _features(candidates, outcome) @ self.weights + biases + self.bias
        return 1 / (1 + np.exp(-logits))

    def saw_only_plain_votes(self, members: int) -> bool:
        """They make two of each member's features proportional, and so those features' weights."""
        pairs = self.weights[SHARED_FEATURES:][: 4 * members].reshape(members, 4)
        return np.allclose(pairs[:, ARC], pairs[:, CHOSEN] * SURE, rtol=2e-3, atol=1e-4)


def _features(candidates: Candidates, outcome: Outcome) -> np.ndarray:
    support = evidence(candidates, outcome.winners)
    support[outcome.winners == NO_CANDIDATE] = 0
    context = _context(
        candidates.ballot.lengths,
        candidates.offsets,
        outcome.shares,
        outcome.winners,
        outcome.tree.heads[:, 0],
        outcome.tree.probs[:, 0],
    )
    return np.concatenate([support, context], axis=1)


@njit(cache=True)
def _context(
    lengths: np.ndarray,
    offsets: np.ndarray,
    shares: np.ndarray,
    winners: np.ndarray,
    heads: np.ndarray,
    won: np.ndarray,
) -> np.ndarray:
    features = np.zeros((len(won), 10), np.float32)
    start = 0
    for length in lengths:
        end = start + length
        sentence_share = won[start:end].mean()
        for word in range(start, end):
            row = features[word]
            row[0] = won[word]
            row[1] = np.log(1.002 - won[word])
            for rival in range(offsets[word], offsets[word + 1]):
                if rival != winners[word]:
                    row[2] = max(row[2], shares[rival])
            row[3] = offsets[word + 1] - offsets[word] == 1
            row[4] = won[start + heads[word] - 1] if heads[word] else won[word]
            row[5] = won[max(start, word - 1)]
            row[6] = won[min(end - 1, word + 1)]
            row[7] = sentence_share
            row[8] = 1 / np.sqrt(length)
            if heads[word]:
                doubt = features[start + heads[word] - 1]
                doubt[9] = max(doubt[9], 1 - won[word])
        start = end
    return features
