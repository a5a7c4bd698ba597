"""Finds the paper's three kinds of phrase in a UD tree, from heads and labels alone."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from spacy_ensemble.schemes.tree import PIECES, Snapshot

SEPARATORS = frozenset({"cc", "punct"})
_AUXILIARIES = frozenset({"aux", "cop"})
_PUNCTUATION = frozenset({"mark", "punct"})
# advmod is left out because it often modifies the main word alone ("is very good").
_CLAUSE_LEVEL = _AUXILIARIES | {
    *("nsubj", "csubj", "expl", "obj", "iobj", "obl", "ccomp", "xcomp", "advcl"),
    *("vocative", "dislocated", "discourse", "parataxis", "mark", "conj"),
}


@dataclass(slots=True)
class Phrase:
    """A word that heads a phrase in UD, and the phrase's other members in word order."""

    word: int
    members: list[int]
    # The dependents of `word` that belong to the whole phrase and so follow its head.
    shared: list[int]
    # The member that the paper makes the head, or None if no member can be.
    function_word: int | None


def auxiliary_phrases(shape: Snapshot) -> Iterator[Phrase]:
    """Main words with their auxiliaries and copulas, of which the first is to be the head."""
    for word, members in _words_with(shape, _AUXILIARIES):
        anchors = {c for c in shape.children[word] if shape.relation[c] in _CLAUSE_LEVEL}
        first = next(filter(shape.is_bare, members), None)
        yield Phrase(word, members, _shared_dependents(shape, word, anchors), first)


def punctuation_phrases(shape: Snapshot) -> Iterator[Phrase]:
    """Words with their subordinators and with the punctuation that separates no conjuncts."""
    separating = {
        separator
        for _, conjuncts in coordinations(shape)
        for separators in conjuncts.values()
        for separator in separators
    }
    for word, found in _words_with(shape, _PUNCTUATION):
        if members := [member for member in found if member not in separating]:
            first = _conjunction_or_first(shape, list(filter(shape.is_bare, members)))
            yield Phrase(word, members, _shared_dependents(shape, word, set(members)), first)


def coordination_phrases(shape: Snapshot) -> Iterator[Phrase]:
    """First conjuncts with the other conjuncts and what separates them."""
    for word, conjuncts in coordinations(shape):
        conjunctions = [
            child
            for conjunct in (word, *conjuncts)
            for child in shape.children[conjunct]
            if shape.relation[child] == "cc"
        ]
        gaps = [separators for separators in conjuncts.values() if separators]
        members = {*conjuncts, *conjunctions, *(separator for gap in gaps for separator in gap)}
        first = _conjunction_or_first(shape, gaps[0]) if gaps else None
        yield Phrase(word, sorted(members), _shared_dependents(shape, word, members), first)


def coordinations(shape: Snapshot) -> Iterator[tuple[int, dict[int, list[int]]]]:
    """Each first conjunct, with a mapping from the later ones to the separators before them."""
    for word, conjuncts in _words_with(shape, {"conj"}):
        pairs = zip([word, *conjuncts], conjuncts, strict=False)
        yield word, {later: _separators(shape, earlier, later) for earlier, later in pairs}


def _separators(shape: Snapshot, earlier: int, later: int) -> list[int]:
    leading = []
    for child in shape.children[later]:
        if earlier < child < later:
            if shape.relation[child] not in SEPARATORS or not shape.is_bare(child):
                break
            leading.append(child)
    # Punctuation after the conjunction, or after the first comma, opens the conjunct itself.
    while len(leading) > 1 and shape.relation[leading[-1]] == "punct":
        leading.pop()
    return leading


def _words_with(shape: Snapshot, relations: Collection[str]) -> Iterator[tuple[int, list[int]]]:
    for word, children in enumerate(shape.children):
        if children and (found := [c for c in children if shape.relation[c] in relations]):
            yield word, found


def _conjunction_or_first(shape: Snapshot, words: list[int]) -> int | None:
    return min(words, key=lambda word: shape.relation[word] == "punct", default=None)


def _shared_dependents(shape: Snapshot, word: int, anchors: Collection[int]) -> list[int]:
    """On each side: the anchors, all that lies beyond one, and separators next to those.

    Taking an outer stretch of each side keeps arcs from crossing when the head changes.
    """
    children = [child for child in shape.children[word] if shape.relation[child] not in PIECES]
    left = [child for child in reversed(children) if child < word]
    right = [child for child in children if child > word]
    shared = []
    for outwards in (left, right):
        start = next((at for at, child in enumerate(outwards) if child in anchors), len(outwards))
        while start and shape.relation[outwards[start - 1]] in SEPARATORS:
            start -= 1
        shared += outwards[start:]
    return shared
