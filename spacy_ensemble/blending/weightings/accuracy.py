"""Weightings by each member's accuracy on gold data."""

import numpy as np

from spacy_ensemble.blending.candidates import ARC, CHOSEN, HEAD, Candidates, Truth
from spacy_ensemble.blending.votes import Vote
from spacy_ensemble.blending.weightings.base import Weighting, register_weighting
from spacy_ensemble.blending.weightings.fixed import weighted_share
from spacy_ensemble.treebank import base_label

_PRIOR_ARCS = 10  # a rare group leans on the member's overall accuracy


def member_accuracy(candidates: Candidates, gold: Vote) -> np.ndarray:
    """Each member's UAS, as a share. Never quite 0, so that it can divide."""
    chosen = candidates.support[:, :, CHOSEN]
    right = Truth.of_candidates(gold, candidates).head
    return ((right @ chosen + 1e-3) / (chosen.sum(axis=0) + 1e-3)).astype(np.float32)


@register_weighting("sum")
class AccuracySum(Weighting):
    """The sum of the voters' UAS: rank 2 of Simov et al. (2014)."""

    reads_words = False

    def fit(self, candidates: Candidates, gold: Vote) -> None:
        self.state["accuracy"] = member_accuracy(candidates, gold)

    def score(self, candidates: Candidates) -> np.ndarray:
        return weighted_share(candidates, self.state["accuracy"])


@register_weighting("average")
class AccuracyAverage(AccuracySum):
    """The average of the voters' UAS, rank 3, shared among the head's labels by their votes."""

    def score(self, candidates: Candidates) -> np.ndarray:
        support = candidates.level_support
        voters = support[:, :, HEAD].sum(axis=1)
        return support[:, :, ARC] @ self.state["accuracy"] / np.maximum(voters, 1e-6)


class _GroupAccuracy(Weighting):
    """A vote counts as much as its member's LAS on the arcs of that group."""

    def groups(self, candidates: Candidates) -> np.ndarray:
        raise NotImplementedError

    def fit(self, candidates: Candidates, gold: Vote) -> None:
        names, group = np.unique(self.groups(candidates), return_inverse=True)
        chosen = candidates.support[:, :, CHOSEN]
        right = chosen * Truth.of_candidates(gold, candidates).labelled[:, None]
        overall = (right.sum(axis=0) + 1) / (chosen.sum(axis=0) + 2)
        # The last row stays empty and serves for groups never seen.
        hits, arcs = np.zeros((2, len(names) + 1, chosen.shape[1]))
        np.add.at(hits, group, right)
        np.add.at(arcs, group, chosen)
        self.state["groups"] = names.tolist()
        self.state["accuracy"] = (hits + _PRIOR_ARCS * overall) / (arcs + _PRIOR_ARCS)

    def score(self, candidates: Candidates) -> np.ndarray:
        row = {name: index for index, name in enumerate(self.state["groups"])}
        weights = self.state["accuracy"][
            [row.get(name, -1) for name in self.groups(candidates).tolist()]
        ]
        return (candidates.level_support[:, :, ARC] * weights).mean(axis=1)


@register_weighting("pos")
class AccuracyByTag(_GroupAccuracy):
    def groups(self, candidates: Candidates) -> np.ndarray:
        return np.array(candidates.tags("the weighting 'pos'"))[candidates.words]


@register_weighting("label")
class AccuracyByLabel(_GroupAccuracy):
    reads_words = False

    def groups(self, candidates: Candidates) -> np.ndarray:
        return np.array([base_label(name) for name in candidates.label_names])[candidates.labels]
