"""The 16 schemes, as sequences of rewrites, and conversion to and from them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from spacy_ensemble.errors import InputError
from spacy_ensemble.schemes import coordination
from spacy_ensemble.schemes.constructions import Phrase, auxiliary_phrases, punctuation_phrases
from spacy_ensemble.schemes.promotion import demote, promote
from spacy_ensemble.schemes.tree import Snapshot, Tree, checked_tree, word_number
from spacy_ensemble.treebank import Sentence


@dataclass(frozen=True)
class _Rewrite:
    """`undo` inverts `apply` on any tree free of `new_relations`, so rewrites can be stacked."""

    apply: Callable[[Tree], None]
    undo: Callable[[Tree], object]
    new_relations: frozenset[str]


def _function_word_as_head(
    find: Callable[[Snapshot], Iterable[Phrase]], prefix: str, *relations: str
) -> _Rewrite:
    marked = frozenset(prefix + relation for relation in relations)
    return _Rewrite(
        lambda tree: promote(tree, find(Snapshot(tree)), prefix),
        lambda tree: demote(tree, marked, prefix, surplus_label="dep"),
        marked,
    )


_INNER = frozenset({coordination.INNER_CONJUNCT})
_COORDINATION = {
    "3_level": None,
    "prague": _Rewrite(
        coordination.to_prague,
        coordination.from_prague,
        coordination.FIRST_CONJUNCTS | coordination.LINKS,
    ),
    "row": _Rewrite(coordination.to_row, coordination.from_row, _INNER | coordination.LINKS),
    "row_no_conj": _Rewrite(coordination.to_row_no_conj, coordination.from_row_no_conj, _INNER),
}
_PUNCTUATION = {
    "content": None,
    "punct": _function_word_as_head(punctuation_phrases, "base_", "mark", "punct"),
}
_AUXILIARY = {"main": None, "aux": _function_word_as_head(auxiliary_phrases, "main_", "aux", "cop")}

# Innermost phrase first: a predicate can be the base of a punctuated phrase, and either of
# them a conjunct.
_SCHEMES = {
    f"{style}-{punctuation}-{auxiliary}": list(
        filter(None, (_AUXILIARY[auxiliary], _PUNCTUATION[punctuation], _COORDINATION[style]))
    )
    for style, punctuation, auxiliary in product(_COORDINATION, _PUNCTUATION, _AUXILIARY)
}
SCHEME_NAMES = tuple(_SCHEMES)
_NEW_RELATIONS = frozenset(
    relation
    for rewrites in _SCHEMES.values()
    for rewrite in rewrites
    for relation in rewrite.new_relations
)


def to_scheme(
    name: str, heads: Sequence[int], labels: Sequence[str]
) -> tuple[list[int], list[str]]:
    """A UD tree in the scheme `name`. The root word, and no other, is labelled `root`."""
    return _convert(_rewrites_of(name), heads, labels, False, word_number)


def from_scheme(
    name: str, heads: Sequence[int], labels: Sequence[str]
) -> tuple[list[int], list[str]]:
    """The inverse of `to_scheme`. Any tree with the scheme's labels gives a tree with UD's."""
    return _convert(_rewrites_of(name), heads, labels, True, word_number)


def rewrite_sentences(
    name: str, sentences: Iterable[Sentence], *, inverse: bool = False
) -> Iterator[Sentence]:
    """Yield copies of `sentences` in the scheme `name` or, with `inverse`, back in UD.

    Only HEAD and DEPREL change. A bad tree raises `InputError` with its file and line.
    """
    rewrites = _rewrites_of(name)

    def rewritten(sentence: Sentence) -> Sentence:
        copy = sentence.copy()
        copy.set_tree(*_convert(rewrites, sentence.heads, sentence.labels, inverse, sentence.where))
        return copy

    return map(rewritten, sentences)


def _rewrites_of(name: str) -> list[_Rewrite]:
    if name == "ud":
        return []
    if name not in _SCHEMES:
        raise InputError(f"unknown scheme {name!r}; choose from ud, {', '.join(SCHEME_NAMES)}")
    return _SCHEMES[name]


def _convert(
    rewrites: list[_Rewrite],
    heads: Sequence[int],
    labels: Sequence[str],
    inverse: bool,
    where: Callable[[int], str],
) -> tuple[list[int], list[str]]:
    tree = checked_tree(heads, labels, where)
    expected = [rewrite.new_relations for rewrite in rewrites] if inverse else []
    foreign = _NEW_RELATIONS.difference(*expected)
    for word, relation in enumerate(tree.relations()[1:]):
        if relation in foreign:
            cause = "another scheme's; check the name" if inverse else "a scheme's, not UD's"
            raise InputError(f"{where(word)}: the label {labels[word]!r} is {cause}")
    for step in [r.undo for r in reversed(rewrites)] if inverse else [r.apply for r in rewrites]:
        step(tree)
    return tree.head[1:], tree.label[1:]
