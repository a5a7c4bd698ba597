"""The shape of a tree, from its list of heads."""

from collections.abc import Sequence

from spacy_ensemble.treebank.sentence import NO_HEAD


def find_fault(heads: Sequence[int]) -> tuple[int, str] | None:
    """The first word (from 0) that keeps `heads` from being part of a tree, and why."""
    roots = [word for word, head in enumerate(heads) if head == 0]
    if len(roots) > 1:
        return roots[1], "a second root; a sentence needs exactly one"
    reached_from = [0] * (len(heads) + 1)
    for start in range(1, len(heads) + 1):
        word = start
        while word > 0 and not reached_from[word]:
            reached_from[word] = start
            word = heads[word - 1]
        if word > 0 and reached_from[word] == start:
            return word - 1, "the heads form a cycle"
    return None


def children_of(heads: Sequence[int]) -> list[list[int]]:
    """The dependents of ROOT and of each word, in word order."""
    children: list[list[int]] = [[] for _ in range(len(heads) + 1)]
    for word, head in enumerate(heads, 1):
        if head != NO_HEAD:
            children[head].append(word)
    return children


def top_down(heads: Sequence[int]) -> list[int]:
    """The words that ROOT reaches, depth first, each before its dependents."""
    children = children_of(heads)
    order, stack = [], children[0][::-1]
    while stack:
        order.append(stack.pop())
        stack += children[order[-1]][::-1]
    return order


def depths(heads: Sequence[int]) -> list[int]:
    """Arcs between each word and ROOT; 0 for a word that ROOT does not reach."""
    depth = [0] * (len(heads) + 1)
    for word in top_down(heads):
        depth[word] = depth[heads[word - 1]] + 1
    return depth[1:]


def non_projective_arcs(heads: Sequence[int]) -> list[bool]:
    """For each word, whether its arc spans a word that its head does not dominate."""
    order = top_down(heads)
    rank = [-1] * (len(heads) + 1)
    size = [1] * (len(heads) + 1)
    for position, word in enumerate(order):
        rank[word] = position
    for word in reversed(order):
        size[heads[word - 1]] += size[word]
    return [
        head > 0
        and any(
            not rank[head] <= rank[between] < rank[head] + size[head]
            for between in range(min(word, head) + 1, max(word, head))
        )
        for word, head in enumerate(heads, 1)
    ]
