"""Turns a winner's share of the vote into the probability that it is right."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from spacy_ensemble.blending.candidates import ARC, CHOSEN, Candidates, LabelValues
from spacy_ensemble.blending.election import Outcome
from spacy_ensemble.blending.evidence import SHARED_FEATURES, SURE, evidence, weigh
from spacy_ensemble.compiling import deferred

_LABEL_SCALE = 0.5  # shrinks labels' own biases more than the other weights
_REGULARISATION = 0.3
_CONTEXT_FEATURES = 10


@dataclass(frozen=True)
class Calibration:
    """A logistic model over the winner's support, its rivals and its neighbours in the tree."""

    weights: np.ndarray
    bias: float
    label_biases: dict[str, float]
    by_member: bool = True  # else it reads only what holds for any set of members
    _biases: LabelValues = field(default_factory=LabelValues, init=False, compare=False, repr=False)

    @classmethod
    def fit(
        cls,
        elections: Sequence[tuple[Candidates, Outcome]],
        right: np.ndarray,
        known: np.ndarray,
        *,
        by_member: bool = True,
    ) -> "Calibration":
        """`elections` come from weights fitted on other sentences. Only `known` words count."""
        from scipy import sparse
        from sklearn.linear_model import LogisticRegression

        features = np.concatenate([_features(*election, by_member) for election in elections])[
            known
        ]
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
            by_member,
        )

    def __call__(self, candidates: Candidates, outcome: Outcome) -> np.ndarray:
        features = _features(candidates, outcome, self.by_member)
        labels, biases = outcome.tree.labels[:, 0], self._biases.of(candidates, self.label_biases)
        return weigh(features, self.weights, self.bias, labels, biases, as_probability=True)

    def saw_only_plain_votes(self, members: int) -> bool:
        """They make two of each member's features proportional, and so those features' weights."""
        pairs = self.weights[SHARED_FEATURES:][: 4 * members].reshape(members, 4)
        return np.allclose(pairs[:, ARC], pairs[:, CHOSEN] * SURE, rtol=2e-3, atol=1e-4)


def _features(candidates: Candidates, outcome: Outcome, by_member: bool) -> np.ndarray:
    features = evidence(candidates, outcome.winners, _CONTEXT_FEATURES)
    _describe_context(
        candidates.ballot.lengths,
        candidates.offsets,
        outcome.shares,
        outcome.winners,
        outcome.tree.heads[:, 0],
        outcome.tree.probs[:, 0],
        features,
    )
    return (
        features if by_member else np.delete(features, np.s_[SHARED_FEATURES:-_CONTEXT_FEATURES], 1)
    )


@deferred
def _describe_context(
    lengths: np.ndarray,
    offsets: np.ndarray,
    shares: np.ndarray,
    winners: np.ndarray,
    heads: np.ndarray,
    won: np.ndarray,
    features: np.ndarray,
) -> None:
    """Fills in the last _CONTEXT_FEATURES columns."""
    start, first = 0, features.shape[1] - _CONTEXT_FEATURES
    for sentence in range(len(lengths)):
        end = start + lengths[sentence]
        sentence_share = 0.0
        for word in range(start, end):
            sentence_share += won[word] / (end - start)
        for word in range(start, end):
            head = start + heads[word] - 1 if heads[word] else word
            features[word, first] = won[word]
            features[word, first + 1] = math.log(1.002 - won[word])
            for rival in range(offsets[word], offsets[word + 1]):
                if rival != winners[word] and shares[rival] > features[word, first + 2]:
                    features[word, first + 2] = shares[rival]
            features[word, first + 3] = offsets[word + 1] - offsets[word] == 1
            features[word, first + 4] = won[head]
            features[word, first + 5] = won[max(start, word - 1)]
            features[word, first + 6] = won[min(end - 1, word + 1)]
            features[word, first + 7] = sentence_share
            features[word, first + 8] = (end - start) ** -0.5
            if head != word and 1 - won[word] > features[head, first + 9]:
                features[head, first + 9] = 1 - won[word]
        start = end
