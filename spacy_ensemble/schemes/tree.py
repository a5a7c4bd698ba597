"""The tree that the rewrites change in place."""

from collections.abc import Callable, Sequence

from spacy_ensemble.errors import InputError
from spacy_ensemble.treebank import NO_HEAD, ROOT_LABEL, base_label, topology

# The later pieces of one word or expression ("as well as") never leave its first piece.
PIECES = frozenset({"fixed", "goeswith"})


class Tree:
    """Heads and labels, indexed by word number. Index 0 stands for ROOT."""

    def __init__(self, heads: Sequence[int], labels: Sequence[str]) -> None:
        self.head = [NO_HEAD, *heads]
        self.label = ["", *labels]

    def relations(self) -> list[str]:
        """The labels without their subtypes."""
        return [base_label(label) if ":" in label else label for label in self.label]

    def children(self) -> list[list[int]]:
        return topology.children_of(self.head[1:])

    def top_down(self) -> list[int]:
        return topology.top_down(self.head[1:])


class Snapshot:
    """A tree's shape before a rewrite, so that no decision depends on an earlier one."""

    def __init__(self, tree: Tree) -> None:
        self.relation = tree.relations()
        self.children = tree.children()

    def is_bare(self, word: int) -> bool:
        """Whether `word` can head a phrase with no dependents of its own to mix in."""
        return all(self.relation[child] in PIECES for child in self.children[word])


def word_number(word: int) -> str:
    return f"word {word + 1}"


def checked_tree(
    heads: Sequence[int], labels: Sequence[str], where: Callable[[int], str] = word_number
) -> Tree:
    """A tree in which only the root is labelled so. `where` names a word, from 0, in errors."""
    if len(heads) != len(labels):
        raise InputError(f"{len(heads)} heads but {len(labels)} labels")
    tree = Tree(heads, labels)
    for word, (head, label) in enumerate(zip(heads, labels, strict=True)):
        if not 0 <= head <= len(heads):
            cause = "the head is missing" if head == NO_HEAD else f"head {head} is out of range"
            raise InputError(f"{where(word)}: {cause}")
        if head == 0:
            tree.label[word + 1] = ROOT_LABEL
        elif label.startswith(ROOT_LABEL) and base_label(label) == ROOT_LABEL:
            tree.label[word + 1] = "dep"
    if fault := topology.find_fault(heads):
        raise InputError(f"{where(fault[0])}: {fault[1]}")
    return tree
