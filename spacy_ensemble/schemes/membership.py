"""Which words to score for each construction (the paper's Tables 2 and 3)."""

from collections.abc import Sequence
from dataclasses import dataclass

from spacy_ensemble.schemes.constructions import (
    auxiliary_phrases,
    coordination_phrases,
    punctuation_phrases,
)
from spacy_ensemble.schemes.tree import Snapshot, checked_tree

_FINDERS = {
    "coordination": coordination_phrases,
    "punctuation": punctuation_phrases,
    "auxiliary": auxiliary_phrases,
}
CONSTRUCTIONS = tuple(_FINDERS)
# In the paper these words are members of an enclosing phrase, never dependents.
_MEMBERS_ONLY = frozenset({"conj", "cc", "punct", "mark", "aux", "cop"})


@dataclass(frozen=True)
class ConstructionWords:
    """One flag for each word. Where phrases nest, a word can be both."""

    members: list[bool]
    dependents: list[bool]


def construction_words(
    ud_heads: Sequence[int], ud_labels: Sequence[str]
) -> dict[str, ConstructionWords]:
    """For each of `CONSTRUCTIONS`, its members and the words that depend on it as a whole.

    They are read off the UD tree, so that every scheme is scored on the same words.
    """
    shape = Snapshot(checked_tree(ud_heads, ud_labels))
    words = range(1, len(ud_heads) + 1)
    found = {}
    for construction, find in _FINDERS.items():
        members, dependents = set[int](), set[int]()
        for phrase in find(shape):
            members.update((phrase.word, *phrase.members))
            dependents.update(w for w in phrase.shared if shape.relation[w] not in _MEMBERS_ONLY)
        found[construction] = ConstructionWords(
            [word in members for word in words], [word in dependents for word in words]
        )
    return found
