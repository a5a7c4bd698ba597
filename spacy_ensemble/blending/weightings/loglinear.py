"""A word's candidates compete in one softmax, along with "none of these"."""

import math
from functools import cached_property

import numpy as np

from spacy_ensemble.blending.candidates import Candidates, LabelValues, Truth
from spacy_ensemble.blending.evidence import evidence, weigh
from spacy_ensemble.blending.votes import Vote
from spacy_ensemble.blending.weightings.base import Weighting, register_weighting
from spacy_ensemble.compiling import deferred

_PENALTIES = (2.0, 0.01, 10.0, 20.0)  # of support, the bias, labels and cues


@register_weighting("loglinear")
class LogLinear(Weighting):
    labels_add_up = False
    reads_words = False

    @cached_property
    def _biases(self) -> LabelValues:
        return LabelValues()

    def cues(self, candidates: Candidates) -> list[list[str]] | None:
        """Named features of each candidate, beyond its label and the members' support."""
        return None

    def fit(self, candidates: Candidates, gold: Vote) -> None:
        from scipy import sparse
        from scipy.optimize import minimize
        from sklearn.feature_extraction import DictVectorizer

        support, names = evidence(candidates), DictVectorizer()
        cues = self.cues(candidates) or [[]] * len(candidates)
        blocks = [
            sparse.csr_matrix(support),
            sparse.csr_matrix(np.ones((len(support), 1))),
            sparse.eye(len(candidates.label_names), format="csr")[candidates.labels],
            names.fit_transform(dict.fromkeys(named, 1) for named in cues),
        ]
        features, widths = sparse.hstack(blocks, "csr"), [block.shape[1] for block in blocks]
        penalty = np.repeat(_PENALTIES, widths)
        target = _target(candidates, gold)

        def loss_and_gradient(parameters: np.ndarray) -> tuple[float, np.ndarray]:
            logits = features @ parameters
            probs, log_total = _softmax_with_none(candidates.offsets, logits)
            loss = log_total - target @ logits + penalty @ parameters**2 / 2
            return loss, features.T @ (probs - target) + penalty * parameters

        found = minimize(
            loss_and_gradient, np.zeros(sum(widths)), jac=True, method="L-BFGS-B", tol=1e-7
        )
        weights, bias, by_label, by_cue = np.split(found.x, np.cumsum(widths[:-1]))
        self.state = {
            "weights": weights.astype(np.float32),
            "bias": float(bias[0]),
            "label_biases": dict(zip(candidates.label_names, by_label.tolist(), strict=True)),
            "cues": dict(zip(names.feature_names_, by_cue.tolist(), strict=True)),
        }

    def score(self, candidates: Candidates) -> np.ndarray:
        weights, bias = self.state["weights"], self.state["bias"]
        biases = self._biases.of(candidates, self.state["label_biases"])
        logits = weigh(evidence(candidates), weights, bias, candidates.labels, biases)
        if cues := self.cues(candidates):
            known = self.state["cues"]
            logits += [math.fsum(known.get(cue, 0) for cue in named) for named in cues]
        return _softmax_with_none(candidates.offsets, logits)[0]


def _target(candidates: Candidates, gold: Vote) -> np.ndarray:
    """The right label without its subtype counts, but only where nobody has both."""
    truth, words = Truth.of_candidates(gold, candidates), candidates.words
    has_exact = np.bincount(words, truth.fully_labelled)[words] > 0
    right = np.where(has_exact, truth.fully_labelled, truth.labelled)
    return right / np.maximum(np.bincount(words, right)[words], 1)


def _softmax_with_none(offsets: np.ndarray, logits: np.ndarray) -> tuple[np.ndarray, float]:
    """The probabilities, and the sum of the words' log normalisers."""
    probs = np.empty_like(logits)
    return probs, _normalise(offsets, logits, probs)


@deferred
def _normalise(offsets: np.ndarray, logits: np.ndarray, probs: np.ndarray) -> float:
    log_total = 0.0
    for word in range(len(offsets) - 1):
        start, end = offsets[word], offsets[word + 1]
        top = 0.0
        for one in range(start, end):
            top = max(top, logits[one])
        total = math.exp(-top)
        for one in range(start, end):
            probs[one] = math.exp(logits[one] - top)
            total += probs[one]
        for one in range(start, end):
            probs[one] /= total
        log_total += top + math.log(total)
    return log_total
