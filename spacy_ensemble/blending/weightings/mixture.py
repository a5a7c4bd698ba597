"""The mean of two rankers' probabilities, which err differently."""

import numpy as np

from spacy_ensemble.blending.candidates import Candidates
from spacy_ensemble.blending.votes import Vote
from spacy_ensemble.blending.weightings.base import Weighting, register_weighting
from spacy_ensemble.blending.weightings.contextual import Contextual
from spacy_ensemble.blending.weightings.forests import AllArcsForest


@register_weighting("mixture")
class Mixture(Weighting):
    """The two keep their states under different keys, so one dict holds both."""

    labels_add_up = False
    _PARTS = (Contextual, AllArcsForest)

    def fit(self, candidates: Candidates, gold: Vote) -> None:
        for kind in self._PARTS:
            part = kind()
            part.fit(candidates, gold)
            self.state |= part.state

    def score(self, candidates: Candidates) -> np.ndarray:
        return np.mean([kind(**self.state).score(candidates) for kind in self._PARTS], axis=0)
