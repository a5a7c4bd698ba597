"""Supertags: a word's place in its tree, as one tag (Ouchi et al. 2014)."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise, starmap

from spacy_ensemble.treebank.sentence import NO_HEAD, base_label
from spacy_ensemble.treebank.topology import children_of

_OBLIGATORY = {"nsubj", "obj", "iobj", "csubj", "ccomp", "xcomp"}


def supertags(heads: Sequence[int], labels: Sequence[str], model: int = 1) -> list[str]:
    """`label/direction+dependents` for each word, or "" where its head is open.

    The direction is the side of the head, with ROOT on the left. Model 1 gives the sides that
    have dependents (`root/L+L_R`); Model 2 names the core arguments there (`root/L+nsubj_obj`).
    """
    children = children_of(heads)
    tags = []
    for word, (head, label) in enumerate(zip(heads, labels, strict=True), 1):
        sides = []
        for side, is_left in (("L", True), ("R", False)):
            found = [base_label(labels[c - 1]) for c in children[word] if (c < word) == is_left]
            if found:
                arguments = sorted(_OBLIGATORY.intersection(found)) if model == 2 else []
                sides.append(",".join(arguments) or side)
        tag = f"{label}/{'L' if head < word else 'R'}+{'_'.join(sides)}"
        tags.append("" if head == NO_HEAD else tag)
    return tags


def split_supertag(tag: str) -> tuple[str, str, str]:
    """The label, the direction and the dependents."""
    label, _, rest = tag.rpartition("/")
    return label, rest[0], rest[2:]


def supertags_in(
    heads: Sequence[int], labels: Sequence[str], lengths: Iterable[int], model: int = 1
) -> list[str]:
    """Of several sentences, end to end."""
    spans = starmap(slice, pairwise([0, *accumulate(lengths)]))
    return [tag for span in spans for tag in supertags(heads[span], labels[span], model)]
