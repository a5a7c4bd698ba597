"""The Prague and Moscow (ROW) shapes of coordination, each with its inverse."""

from bisect import bisect

from spacy_ensemble.schemes.constructions import SEPARATORS, coordination_phrases, coordinations
from spacy_ensemble.schemes.promotion import demote, promote
from spacy_ensemble.schemes.tree import Snapshot, Tree

_FIRST, _LINK, _INNER = "first_", "link_", "inner_"
FIRST_CONJUNCTS = frozenset(_FIRST + relation for relation in SEPARATORS)
LINKS = frozenset(_LINK + relation for relation in SEPARATORS)
INNER_CONJUNCT = _INNER + "conj"
_CONJUNCTS = frozenset({"conj", INNER_CONJUNCT})


def to_prague(tree: Tree) -> None:
    shape = Snapshot(tree)
    phrases = list(coordination_phrases(shape))
    separators = set()
    for phrase, (_, conjuncts) in zip(phrases, coordinations(shape), strict=True):
        for gap in conjuncts.values():
            separators.update(gap)
            for separator in gap:
                tree.head[separator] = phrase.function_word or phrase.word
                if separator != phrase.function_word:
                    tree.label[separator] = _LINK + tree.label[separator]
    for phrase in phrases:
        # In a nested coordination, the separators before it belong to the outer one.
        phrase.shared = [word for word in phrase.shared if word not in separators]
    promote(tree, phrases, _FIRST)


def from_prague(tree: Tree) -> None:
    former_heads = demote(tree, FIRST_CONJUNCTS, _FIRST, surplus_label="conj")
    relation = tree.relations()
    if not former_heads and LINKS.isdisjoint(relation):
        return
    for children in tree.children():
        conjuncts = [child for child in children if relation[child] == "conj"]
        for child in children:
            if child in former_heads or relation[child] in LINKS:
                tree.label[child] = tree.label[child].removeprefix(_LINK)
                if (following := bisect(conjuncts, child)) < len(conjuncts):
                    tree.head[child] = conjuncts[following]


def to_row(tree: Tree) -> None:
    _chain(tree, through_separators=True)


def from_row(tree: Tree) -> None:
    _take_separators_out(tree)
    from_row_no_conj(tree)


def to_row_no_conj(tree: Tree) -> None:
    _chain(tree, through_separators=False)


def from_row_no_conj(tree: Tree) -> None:
    relation = tree.relations()
    if _CONJUNCTS.isdisjoint(relation):
        return
    for word in tree.top_down():
        if relation[word] == INNER_CONJUNCT:
            tree.label[word] = tree.label[word].removeprefix(_INNER)
        elif relation[word] == "conj" and relation[tree.head[word]] in _CONJUNCTS:
            tree.head[word] = tree.head[tree.head[word]]


def _chain(tree: Tree, *, through_separators: bool) -> None:
    shape = Snapshot(tree)
    for previous, conjuncts in coordinations(shape):
        if shape.relation[previous] == "conj":
            # Unmarked, "A and [B or C]" would be the same chain as "A and B or C".
            second = next(iter(conjuncts))
            tree.label[second] = _INNER + tree.label[second]
        for conjunct, separators in conjuncts.items():
            for separator in separators if through_separators else ():
                tree.label[separator] = _LINK + tree.label[separator]
                tree.head[separator], previous = previous, separator
            tree.head[conjunct], previous = previous, conjunct


def _take_separators_out(tree: Tree) -> None:
    """Hang each separator on the conjunct below it, and that conjunct on the word above."""
    relation = tree.relations()
    if LINKS.isdisjoint(relation):
        return
    order = tree.top_down()
    above = tree.head.copy()
    for word in order:
        if relation[tree.head[word]] in LINKS:
            above[word] = above[tree.head[word]]
    conjunct_below: dict[int, int] = {}
    for word in reversed(order):
        head = tree.head[word]
        if relation[word] in _CONJUNCTS:
            conjunct_below[head] = word
            tree.head[word] = above[word]
        elif relation[word] in LINKS:
            tree.label[word] = tree.label[word].removeprefix(_LINK)
            if word in conjunct_below:
                tree.head[word] = conjunct_below[head] = conjunct_below[word]
