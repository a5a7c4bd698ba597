"""Notices members whose labels come from different annotation schemes."""

from functools import lru_cache
from itertools import combinations

import numpy as np

from spacy_ensemble.blending.votes import Ballot, Vote
from spacy_ensemble.errors import InputError
from spacy_ensemble.treebank import base_label
from spacy_ensemble.treebank.universal import RELATIONS

# Either of these sets gives its scheme away in one sentence; other schemes take some text.
_ONLY_IN_UD = frozenset({"obj", "obl", "cop", "flat", "fixed", "iobj"})
_NEVER_IN_UD = frozenset(
    "dobj pobj prep attr acomp poss nsubjpass auxpass relcl prt dative npadvmod sb oa nk mo".split()
)
_ENOUGH_WORDS = 200
_FOREIGN_SHARE = 0.05


class LabelSchemeError(InputError):
    """`word` counts from the start of the ballot."""

    def __init__(self, members: tuple[str, str], labels: tuple[str, str], word: int) -> None:
        super().__init__(members, labels, word)
        self.members, self.labels, self.word = members, labels, word

    def __str__(self) -> str:
        return (
            f"labels of different schemes cannot be blended: {self.members[0]} uses "
            f"{self.labels[0]!r} and {self.members[1]} uses {self.labels[1]!r}"
        )


def require_one_scheme(ballot: Ballot) -> None:
    for (name, vote), (other_name, other) in combinations(ballot.votes.items(), 2):
        if vote.label_names == other.label_names:
            continue
        ours, theirs = _base_labels(vote.label_names), _base_labels(other.label_names)
        if ours | theirs <= RELATIONS:
            continue
        only_ours, only_theirs = ours - theirs, theirs - ours
        if only_ours & _NEVER_IN_UD and only_theirs & _ONLY_IN_UD and theirs <= RELATIONS:
            only_ours, only_theirs = only_ours & _NEVER_IN_UD, only_theirs & _ONLY_IN_UD
        elif only_ours & _ONLY_IN_UD and only_theirs & _NEVER_IN_UD and ours <= RELATIONS:
            only_ours, only_theirs = only_ours & _ONLY_IN_UD, only_theirs & _NEVER_IN_UD
        elif (
            len(vote) < _ENOUGH_WORDS
            or min(_uses(vote, only_ours).mean(), _uses(other, only_theirs).mean()) < _FOREIGN_SHARE
        ):
            continue
        word = int(np.argmax(_uses(vote, only_ours) | _uses(other, only_theirs)))
        examples = _example(vote, only_ours), _example(other, only_theirs)
        raise LabelSchemeError((name, other_name), examples, word)


@lru_cache(maxsize=64)
def _base_labels(names: tuple[str, ...]) -> frozenset[str]:
    return frozenset(map(base_label, names)) - {"_"}


def _uses(vote: Vote, labels: frozenset[str]) -> np.ndarray:
    return np.array([base_label(name) in labels for name in vote.label_names])[vote.labels[:, 0]]


def _example(vote: Vote, labels: frozenset[str]) -> str:
    return next((label for label in vote.tree_labels if base_label(label) in labels), min(labels))
