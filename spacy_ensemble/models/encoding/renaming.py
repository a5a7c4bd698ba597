"""Shows a network that any noun can be a name. Else it trusts the word more than its capital."""

import random
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from spacy_ensemble.models.inputs import Inputs, Targets
from spacy_ensemble.models.word_features import WordTypes
from spacy_ensemble.treebank.sentence import BLANK


class Renaming:
    """Swaps a share of the names for small-lettered nouns of the batch, which get a capital."""

    def __init__(self, rate: float, tags: Sequence[str]) -> None:
        self.rate = rate
        cells = [tag.split("\t") for tag in tags]
        self._upos = np.array([*(upos for upos, _, _ in cells), BLANK])  # the last for no tag
        self._features = [set(feats.split("|")) - {BLANK} for _, _, feats in cells]

    def __call__(self, inputs: Inputs, targets: Targets) -> Inputs:
        forms, type_ids = list(inputs.types.forms), inputs.type_ids.copy()
        upos, tags = self._upos[targets.tags], targets.tags.tolist()
        nouns = [w for w in np.flatnonzero(upos == "NOUN").tolist() if forms[type_ids[w]].islower()]
        is_chosen = (upos == "PROPN") & (np.random.random(len(inputs)) < self.rate)
        for word in np.flatnonzero(is_chosen & (inputs.position_of_word > 0)).tolist():
            wanted = self._features[tags[word]]
            fitting = [noun for noun in nouns if wanted <= self._features[tags[noun]]]
            if fitting and forms[type_ids[word]].istitle():
                forms.append(forms[type_ids[random.choice(fitting)]].capitalize())
                type_ids[word] = len(forms) - 1
        return replace(inputs, types=WordTypes(forms), type_ids=type_ids)
