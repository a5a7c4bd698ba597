"""A word's candidates compete in one softmax, along with "none of these"."""

import numpy as np
from numba import njit

from spacy_ensemble.blending.candidates import Candidates, Truth
from spacy_ensemble.blending.evidence import evidence
from spacy_ensemble.blending.votes import Vote
from spacy_ensemble.blending.weightings.base import Weighting, register_weighting

_PENALTY = 2.0
_LABEL_PENALTY = 10.0


@register_weighting("loglinear")
class LogLinear(Weighting):
    labels_add_up = False
    reads_words = False

    def fit(self, candidates: Candidates, gold: Vote) -> None:
        from scipy.optimize import minimize

        features = np.pad(evidence(candidates), ((0, 0), (0, 1)), constant_values=1).astype(float)
        labels, words = candidates.labels, candidates.words
        truth = Truth.of_candidates(gold, candidates)
        # The right label without its subtype counts, but only where nobody has both.
        has_exact = np.bincount(words, truth.fully_labelled)[words] > 0
        right = np.where(has_exact, truth.fully_labelled, truth.labelled)
        target = right / np.maximum(np.bincount(words, right)[words], 1)
        width, label_count = features.shape[1], len(candidates.label_names)
        penalty = np.repeat([_PENALTY, 1e-2, _LABEL_PENALTY], [width - 1, 1, label_count])

        def loss_and_gradient(parameters: np.ndarray) -> tuple[float, np.ndarray]:
            logits = features @ parameters[:width] + parameters[width:][labels]
            probs, log_total = _softmax_with_none(candidates.offsets, logits)
            error = probs - target
            gradient = np.append(error @ features, np.bincount(labels, error, label_count))
            loss = log_total - target @ logits + penalty @ parameters**2 / 2
            return loss, gradient + penalty * parameters

        start = np.zeros(width + label_count)
        found = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", tol=1e-7).x
        self.state = {
            "weights": found[: width - 1].astype(np.float32),
            "bias": float(found[width - 1]),
            "label_biases": dict(zip(candidates.label_names, found[width:].tolist(), strict=True)),
        }

    def score(self, candidates: Candidates) -> np.ndarray:
        logits = evidence(candidates) @ self.state["weights"] + self.state["bias"]
        logits += candidates.per_label(self.state["label_biases"])[candidates.labels]
        return _softmax_with_none(candidates.offsets, logits)[0]


@njit(cache=True)
def _softmax_with_none(offsets: np.ndarray, logits: np.ndarray) -> tuple[np.ndarray, float]:
    """The probabilities, and the sum of the words' log normalisers."""
    probs = np.empty_like(logits)
    log_total = 0.0
    for word in range(len(offsets) - 1):
        own = range(offsets[word], offsets[word + 1])
        top = 0.0
        for one in own:
            top = max(top, logits[one])
        total = np.exp(-top)
        for one in own:
            probs[one] = np.exp(logits[one] - top)
            total += probs[one]
        for one in own:
            probs[one] /= total
        log_total += top + np.log(total)
    return probs, log_total
