"""One weight for each member, near equal until the gold trees say otherwise."""

import numpy as np

from spacy_ensemble.blending.candidates import ARC, Candidates, Truth
from spacy_ensemble.blending.votes import Vote
from spacy_ensemble.blending.weightings.base import register_weighting
from spacy_ensemble.blending.weightings.fixed import GivenWeights

# The prior on a log weight, in words won: steep near 0, so that luck moves little, and flat in
# the tails, so that a member that really stands out can take over.
_PRIOR_WORDS, _PRIOR_WIDTH = 6.0, 0.3
_SHARPNESS, _SHARPNESS_WORDS = 8.0, 1000
_LEAST_WEIGHT = 0.1  # of an equal share; less is not worth running the member


@register_weighting("trust")
class Trust(GivenWeights):
    """The weights under which the vote wins most words, less the prior's cost.

    A softmax over the candidates' shares stands in for the vote, so that there is a gradient. It
    sharpens with the fifth root of the data, the usual rate for smoothing.
    """

    def fit(self, candidates: Candidates, gold: Vote) -> None:
        from scipy.optimize import minimize
        from scipy.special import softmax

        right = Truth.of_candidates(gold, candidates).labelled
        wins = np.bincount(candidates.words, right)[candidates.words]
        disputed = (wins > 0) & (wins < np.diff(candidates.offsets)[candidates.words])
        support, right = candidates.level_support[disputed, :, ARC].astype(float), right[disputed]
        words = candidates.words[disputed]
        voted_on = np.count_nonzero(np.diff(candidates.offsets))
        sharpness = _SHARPNESS * max(1, voted_on / _SHARPNESS_WORDS) ** 0.2

        def loss_and_gradient(logs: np.ndarray) -> tuple[float, np.ndarray]:
            weights = softmax(logs)
            odds = np.exp(sharpness * (support @ weights))
            probs = odds / np.bincount(words, odds)[words]
            won = np.bincount(words, probs * right)
            gain = sharpness * (probs * (right - won[words])) @ support
            cost = _PRIOR_WORDS * np.log1p(logs**2 / _PRIOR_WIDTH).sum()
            pull = 2 * _PRIOR_WORDS * logs / (_PRIOR_WIDTH + logs**2)
            return cost - won.sum(), pull - weights * (gain - weights @ gain)

        # The prior has a valley at equal weights, so the best member also gets a head start.
        members = len(candidates.members)
        starts = np.zeros(members), np.eye(members)[np.argmax(right @ support)] * np.log(members)
        found = (minimize(loss_and_gradient, s, jac=True, method="L-BFGS-B") for s in starts)
        weights = softmax(min(found, key=lambda result: result.fun).x)
        weights[weights < _LEAST_WEIGHT / members] = 0
        self.state["weights"] = dict(zip(candidates.members, weights.tolist(), strict=True))
