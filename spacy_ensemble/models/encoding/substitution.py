"""Varies the training sentences, so that a network learns from structure and not by heart."""

import random
from collections import defaultdict
from dataclasses import replace

import numpy as np

from spacy_ensemble.models.inputs import Inputs, Targets
from spacy_ensemble.models.word_features import WordTypes

_KEPT_FOR_A_ROLE = 200


class Substitution:
    """Swaps a share of the words for earlier ones that had the same tag and label."""

    def __init__(self, rate: float) -> None:
        self.rate = rate
        self._seen: dict[tuple[int, int], list[str]] = defaultdict(list)

    def __call__(self, inputs: Inputs, targets: Targets) -> Inputs:
        forms, type_ids = list(inputs.types.forms), inputs.type_ids.copy()
        for word in np.flatnonzero(np.random.random(len(inputs)) < self.rate).tolist():
            seen = self._seen[targets.tags[word], targets.arcs.labels[word, 0]]
            seen.append(forms[type_ids[word]])
            place = random.randrange(len(seen))
            type_ids[word] = len(forms)
            forms.append(seen.pop(place) if len(seen) > _KEPT_FOR_A_ROLE else seen[place])
        return replace(inputs, types=WordTypes(forms), type_ids=type_ids)
