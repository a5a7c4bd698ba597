"""Makes a function word the head of its phrase, and undoes that.

The two words trade labels: the function word takes the phrase's label, and the former head
takes the function word's, behind a prefix. So one new label serves for every kind of phrase.
"""

from collections.abc import Collection, Iterable

from spacy_ensemble.schemes.constructions import Phrase
from spacy_ensemble.schemes.tree import PIECES, Tree
from spacy_ensemble.treebank import base_label


def promote(tree: Tree, phrases: Iterable[Phrase], prefix: str) -> None:
    promoted = [(phrase, top) for phrase in phrases if (top := phrase.function_word)]
    for phrase, top in promoted:
        for dependent in phrase.shared:
            tree.head[dependent] = top
    # Only now is it settled where each phrase hangs.
    for phrase, top in promoted:
        word = phrase.word
        tree.head[top], tree.head[word] = tree.head[word], top
        tree.label[top], tree.label[word] = tree.label[word], prefix + tree.label[top]


def demote(tree: Tree, marked: Collection[str], prefix: str, *, surplus_label: str) -> set[int]:
    """Give each phrase back to the word whose relation is one of `marked`.

    Where a parser gave a word several such dependents, the first wins and the others get
    `surplus_label`. Returns the function words that were heads.
    """
    relation = tree.relations()
    claimed = {tree.head[word] for word, name in enumerate(relation) if name in marked}
    if not claimed:
        return claimed
    children = tree.children()
    replacement: dict[int, int] = {}
    # Bottom-up, so that no word moves more than once however the phrases nest.
    for top in filter(claimed.__contains__, reversed(tree.top_down())):
        dependents = [replacement.get(c, c) for c in children[top] if relation[c] not in PIECES]
        word, *surplus = (d for d in dependents if base_label(tree.label[d]) in marked)
        for dependent in surplus:
            tree.label[dependent] = surplus_label
        for dependent in dependents:
            tree.head[dependent] = word
        tree.head[word], tree.head[top] = tree.head[top], word
        tree.label[word], tree.label[top] = tree.label[top], tree.label[word].removeprefix(prefix)
        replacement[top] = word
    return claimed
