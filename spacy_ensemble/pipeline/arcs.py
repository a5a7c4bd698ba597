"""Votes as users see them and add them: by token index, with spaCy's conventions."""

import operator
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from spacy.attrs import ORTH, SENT_START
from spacy.tokens import Doc, Token

from spacy_ensemble.blending.votes import SOMEWHERE_LEFT, SOMEWHERE_RIGHT, Vote
from spacy_ensemble.errors import InputError
from spacy_ensemble.pipeline.docs.keys import FORMAT_1_HEADS, SHOWN
from spacy_ensemble.pipeline.docs.trees import DOC_ROOT_LABEL, vote_from_tokens
from spacy_ensemble.pipeline.docs.votes import (
    forget_votes,
    load_votes,
    mark_blended,
    store_vote,
    stored_entries,
    stored_members,
)
from spacy_ensemble.pipeline.docs.words import Words
from spacy_ensemble.treebank import NO_HEAD, ROOT_LABEL

_SIDES = {SOMEWHERE_LEFT: "left", SOMEWHERE_RIGHT: "right"}
_CHECKED_TOKENS = 1000  # what one look-up may spend on seeing whether its Doc has changed
_SAVED_CHECKS = 16


class Arc(NamedTuple):
    head: int | None  # a token index, the token's own for the root; None from a supertagger
    label: str
    probability: float
    direction: str  # where the head lies: "left", "right" or "root"


class MemberArcs(dict[str, list]):
    """Lists with an entry for each token of the Doc. It is a dict so that JSON takes it.

    `candidates` has the member's choice first, and is empty for whitespace and open heads.
    """

    heads = property(operator.itemgetter("heads"))
    labels = property(operator.itemgetter("labels"))
    probabilities = property(operator.itemgetter("probabilities"))
    candidates = property(operator.itemgetter("candidates"))

    @classmethod
    def of(cls, candidates: list[list[Arc]]) -> "MemberArcs":
        return cls(
            heads=[arcs[0].head if arcs else None for arcs in candidates],
            labels=[arcs[0].label if arcs else None for arcs in candidates],
            probabilities=[arcs[0].probability if arcs else None for arcs in candidates],
            candidates=candidates,
        )


def add_vote(
    doc: Doc,
    name: str,
    heads: Sequence[int | None],
    labels: Sequence[str],
    probabilities: Sequence[float] | None = None,
) -> None:
    """Let any component vote under `name`. Each list has an entry for each token of `doc`.

    `heads` are token indices: the token's own for a root, None to abstain. `labels` are the arcs'
    labels, and `probabilities` say how sure each arc is. Where the Doc's sentence boundaries are
    not set, this parse sets them.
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
    return dict(_view_of(doc).arcs)


def votes_for(token: Token) -> dict[str, Arc]:
    view = _view_of(token.doc)
    return {name: arcs[0] for name in view.votes if (arcs := view.candidates(name, token.i))}


def restore_arcs(doc: Doc, arcs: Mapping[str, Mapping[str, Any]]) -> None:
    """The inverse of `member_arcs`, also after a trip through JSON."""
    words, view = Words([doc]), _View(doc)
    forget_votes(doc)
    for name, member in arcs.items():
        store_vote(words, name, view.vote_from(member["candidates"]))
    mark_blended(doc)


def restore_votes(doc: Doc, by_token: Sequence[Mapping[str, Sequence]]) -> None:
    """The inverse of `votes_for`. Votes that the Doc has already are fuller, and stay."""
    if not _view_of(doc).votes:
        names = dict.fromkeys(name for votes in by_token for name in votes)
        chosen = {
            name: [[votes[name]] if name in votes else [] for votes in by_token] for name in names
        }
        restore_arcs(doc, {name: {"candidates": arcs} for name, arcs in chosen.items()})


class _View:
    """One Doc's votes by token. Reading them takes all its words, so the view is kept."""

    def __init__(self, doc: Doc) -> None:
        words = Words([doc])
        self.votes = load_votes(words, stored_members(words)[0])
        self._tokens: list[int] = words.tokens.tolist()
        self._sentence_starts: list[int] = words.sentence_starts.tolist()
        self._shown: list[int] = words.shown.tolist()
        for token, (details, first, size) in words.details.items():
            if FORMAT_1_HEADS in details and SHOWN not in details:  # it showed the last one's votes
                self._shown[token] = first + size - 1
        self._entries, self._marks = stored_entries(doc), doc.to_array([ORTH, SENT_START])
        self._credit = _SAVED_CHECKS * len(doc)

    @cached_property
    def arcs(self) -> dict[str, MemberArcs]:
        tokens = range(len(self._shown))
        return {
            name: MemberArcs.of([self.candidates(name, token) for token in tokens])
            for name in self.votes
        }

    def fits(self, doc: Doc) -> bool:
        """spaCy does not tell of edits, and comparing all tokens at each look-up would make a loop
        quadratic. So a run of look-ups in a long Doc compares them only now and then."""
        entries = stored_entries(doc)
        if (len(doc), len(entries)) != (len(self._marks), len(self._entries)):
            return False
        if not all(map(operator.is_, entries, self._entries)):
            return False
        self._credit = min(self._credit + _CHECKED_TOKENS, _SAVED_CHECKS * len(doc))
        if self._credit < len(doc):
            return True
        self._credit -= len(doc)
        return np.array_equal(doc.to_array([ORTH, SENT_START]), self._marks)

    def candidates(self, name: str, token: int) -> list[Arc]:
        word, vote = self._shown[token], self.votes[name]
        if word < 0:
            return []
        before_sentence, arcs = self._sentence_starts[word] - 1, []
        rows = (table[word].tolist() for table in (vote.heads, vote.labels, vote.probs))
        for head, label_id, prob in zip(*rows, strict=True):
            if head == NO_HEAD:
                continue
            label = vote.label_names[label_id]
            label = DOC_ROOT_LABEL if label == ROOT_LABEL else label
            if head == 0:
                arcs.append(Arc(token, label, prob, "root"))
            elif head > 0:
                side = "left" if before_sentence + head < word else "right"
                arcs.append(Arc(self._tokens[before_sentence + head], label, prob, side))
            else:
                arcs.append(
                    Arc(None, label, prob, "root" if label == DOC_ROOT_LABEL else _SIDES[head])
                )
        return arcs[:1] + sorted(arcs[1:], key=lambda arc: -arc.probability)

    def vote_from(self, candidates: Sequence[Sequence[Sequence]]) -> Vote:
        shape = len(self._tokens), max([1, *map(len, candidates)])
        heads, label_ids = np.full(shape, NO_HEAD, np.int32), np.zeros(shape, np.int32)
        probs, labels = np.zeros(shape, np.float32), {ROOT_LABEL: 0}
        for word, arcs in zip(self._shown, candidates, strict=True):
            for column, (head, label, prob, side) in enumerate(arcs):
                heads[word, column], probs[word, column] = self._head(word, head, side), prob
                label = ROOT_LABEL if label == DOC_ROOT_LABEL else label
                label_ids[word, column] = labels.setdefault(label, len(labels))
        return Vote(heads, label_ids, probs, tuple(labels))

    def _head(self, word: int, token: int | None, side: str) -> int:
        if token is None:
            return SOMEWHERE_RIGHT if side == "right" else SOMEWHERE_LEFT
        if side == "root":
            return 0
        head, start = self._shown[token], self._sentence_starts[word]
        if head == word:  # another word of the same token
            head += 1 if side == "right" else -1
        is_there = 0 <= head < len(self._tokens) and self._tokens[head] == token
        is_inside = is_there and self._sentence_starts[head] == start
        return head - start + 1 if is_inside else NO_HEAD


_views: "WeakKeyDictionary[Doc, _View]" = WeakKeyDictionary()


def _view_of(doc: Doc) -> _View:
    if doc not in _views or not _views[doc].fits(doc):
        _views[doc] = _View(doc)
    return _views[doc]
