"""Votes as users see them and add them: by token index, with spaCy's conventions."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from weakref import WeakKeyDictionary

import numpy as np
from spacy.attrs import ORTH, SENT_START
from spacy.tokens import Doc, Token

from spacy_ensemble.blending.votes import SOMEWHERE_LEFT, SOMEWHERE_RIGHT, Vote
from spacy_ensemble.errors import InputError
from spacy_ensemble.pipeline.docs.trees import DOC_ROOT_LABEL, vote_from_tokens
from spacy_ensemble.pipeline.docs.votes import (
    load_votes,
    mark_blended,
    store_vote,
    stored_entries,
    stored_members,
)
from spacy_ensemble.pipeline.docs.words import Words
from spacy_ensemble.text.sentences import START
from spacy_ensemble.treebank import NO_HEAD, ROOT_LABEL

_SIDES = {SOMEWHERE_LEFT: "left", SOMEWHERE_RIGHT: "right"}


@dataclass(frozen=True, slots=True)
class Arc:
    head: int | None  # a token index, the token's own for the root; None from a supertagger
    label: str
    probability: float
    direction: str  # where the head lies: "left", "right" or "root"


class MemberArcs:
    """One entry for each token of the Doc. Whitespace and open heads have no candidates."""

    def __init__(self, layout: "_Layout", vote: Vote) -> None:
        self._layout, self._vote = layout, vote

    @cached_property
    def candidates(self) -> list[list[Arc]]:
        """The member's choice first."""
        return [self._at(token) for token in range(len(self._layout.word_of_token))]

    def _at(self, token: int) -> list[Arc]:
        word = self._layout.word_of_token[token]
        return [] if word < 0 else _candidates(self._layout, self._vote, word)

    @property
    def heads(self) -> list[int | None]:
        return [arcs[0].head if arcs else None for arcs in self.candidates]

    @property
    def labels(self) -> list[str | None]:
        return [arcs[0].label if arcs else None for arcs in self.candidates]

    @property
    def probabilities(self) -> list[float | None]:
        return [arcs[0].probability if arcs else None for arcs in self.candidates]


def add_vote(
    doc: Doc,
    name: str,
    heads: Sequence[int | None],
    labels: Sequence[str],
    probabilities: Sequence[float] | None = None,
) -> None:
    """Let any component vote. Each list has an entry for each token.

    A head is a token index: the token's own for a root, None to abstain. Where the Doc's sentence
    boundaries are not set, this parse sets them.
    """
    probs = np.ones(len(doc)) if probabilities is None else np.array(probabilities, float)
    if not len(heads) == len(labels) == len(probs) == len(doc):
        raise InputError(f"{name}: a vote needs one entry for each of the {len(doc)} tokens")
    if any(head is not None and not 0 <= head < len(doc) for head in heads):
        raise InputError(f"{name}: heads must be token indices from 0 to {len(doc) - 1}")
    if not ((probs >= 0) & (probs <= 1)).all():
        raise InputError(f"{name}: probabilities must lie between 0 and 1")
    words = Words([doc])
    if len(words):
        token_heads = np.array([NO_HEAD if head is None else head for head in heads])
        store_vote(words, name, vote_from_tokens(words, token_heads, labels, probs))
        words.write_sentences()


def reopen_votes(doc: Doc) -> None:
    """Let further votes join those of a blended Doc. Otherwise the next vote replaces them."""
    mark_blended(doc, False)


def member_arcs(doc: Doc) -> dict[str, MemberArcs]:
    words = Words([doc])
    layout = _Layout(words)
    votes = load_votes(words, stored_members(words)[0])
    return {name: MemberArcs(layout, vote) for name, vote in votes.items()}


def votes_for(token: Token) -> dict[str, Arc]:
    """Reading a Doc's votes takes all its words, so a loop over its tokens does that only once."""
    doc = token.doc
    stored, arcs = _recent.get(doc, ((), {}))
    now = stored_entries(doc)
    is_same = len(stored) == len(now) and all(map(operator.is_, stored, now))
    if not (is_same and all(own._layout.still_fits(token) for own in islice(arcs.values(), 1))):
        _recent.clear()
        _recent[doc] = now, (arcs := member_arcs(doc))
    return {name: found[0] for name, own in arcs.items() if (found := own._at(token.i))}


_recent: "WeakKeyDictionary[Doc, tuple[Sequence, dict[str, MemberArcs]]]" = WeakKeyDictionary()


class _Layout:
    """Where the words of one Doc lie among its tokens."""

    def __init__(self, words: Words) -> None:
        self.tokens, self.sentence_starts = words.tokens, words.sentence_starts
        self.word_of_token = np.full(words.token_offsets[-1], -1)
        self.word_of_token[words.tokens] = np.arange(len(words))
        self._marks = words.read_tokens([ORTH, SENT_START]).view(np.int64)
        self._bounds = np.append(np.flatnonzero(words.token_starts == START), len(self._marks))

    def still_fits(self, token: Token) -> bool:
        """Whether the token's sentence is as it was."""
        if len(token.doc) != len(self._marks):
            return False
        after = self._bounds.searchsorted(token.i, side="right")
        start, end = self._bounds[after - 1], self._bounds[after] + 1
        now = token.doc[start:end].to_array([ORTH, SENT_START])
        return np.array_equal(np.asarray(now).view(np.int64), self._marks[start:end])


def _candidates(layout: _Layout, vote: Vote, word: int) -> list[Arc]:
    sentence_start = layout.sentence_starts[word]
    arcs = []
    columns = zip(
        vote.heads[word].tolist(), vote.labels[word], vote.probs[word].tolist(), strict=True
    )
    for head, label_id, prob in columns:
        label = vote.label_names[label_id]
        label = DOC_ROOT_LABEL if label == ROOT_LABEL else label
        if head == 0:
            arcs.append(Arc(int(layout.tokens[word]), label, prob, "root"))
        elif head > 0:
            side = "left" if sentence_start + head - 1 < word else "right"
            arcs.append(Arc(int(layout.tokens[sentence_start + head - 1]), label, prob, side))
        elif head != NO_HEAD:
            arcs.append(Arc(None, label, prob, "root" if label == DOC_ROOT_LABEL else _SIDES[head]))
    return arcs[:1] + sorted(arcs[1:], key=lambda arc: -arc.probability)
