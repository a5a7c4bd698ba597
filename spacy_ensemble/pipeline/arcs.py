"""Votes as users see them and add them: by token index, with spaCy's conventions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from spacy.tokens import Doc, Token

from spacy_ensemble.blending.votes import SOMEWHERE_LEFT, SOMEWHERE_RIGHT, Vote
from spacy_ensemble.errors import InputError
from spacy_ensemble.pipeline.trees import DOC_ROOT_LABEL, vote_from_tokens
from spacy_ensemble.pipeline.vote_store import load_votes, mark_blended, store_vote, stored_members
from spacy_ensemble.pipeline.words import Words
from spacy_ensemble.treebank import NO_HEAD, ROOT_LABEL

_SIDES = {SOMEWHERE_LEFT: "left", SOMEWHERE_RIGHT: "right"}


@dataclass(frozen=True, slots=True)
class Arc:
    head: int | None  # a token index, the token's own for the root; None from a supertagger
    label: str
    probability: float
    direction: str  # where the head lies: "left", "right" or "root"


@dataclass(frozen=True)
class MemberArcs:
    """One entry for each token of the Doc. Whitespace and open heads have no candidates."""

    candidates: list[list[Arc]]  # the member's choice first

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
    words, votes = _current_votes(doc)
    starts = words.sentence_starts
    arcs = {}
    for name, vote in votes.items():
        candidates: list[list[Arc]] = [[] for _ in doc]
        for word, token in enumerate(words.tokens.tolist()):
            candidates[token] = _candidates(words, vote, word, starts[word])
        arcs[name] = MemberArcs(candidates)
    return arcs


def votes_for(token: Token) -> dict[str, Arc]:
    words, votes = _current_votes(token.doc)
    word = int(words.tokens.searchsorted(token.i, side="right")) - 1
    if word < 0 or words.tokens[word] != token.i:
        return {}
    start = words.sentence_starts[word]
    found = {name: _candidates(words, vote, word, start) for name, vote in votes.items()}
    return {name: arcs[0] for name, arcs in found.items() if arcs}


def _current_votes(doc: Doc) -> tuple[Words, dict[str, Vote]]:
    words = Words([doc])
    return words, load_votes(words, stored_members(words)[0])


def _candidates(words: Words, vote: Vote, word: int, sentence_start: int) -> list[Arc]:
    arcs = []
    columns = zip(
        vote.heads[word].tolist(), vote.labels[word], vote.probs[word].tolist(), strict=True
    )
    for head, label_id, prob in columns:
        label = vote.label_names[label_id]
        label = DOC_ROOT_LABEL if label == ROOT_LABEL else label
        if head == 0:
            arcs.append(Arc(int(words.tokens[word]), label, prob, "root"))
        elif head > 0:
            side = "left" if sentence_start + head - 1 < word else "right"
            arcs.append(Arc(int(words.tokens[sentence_start + head - 1]), label, prob, side))
        elif head != NO_HEAD:
            arcs.append(Arc(None, label, prob, "root" if label == DOC_ROOT_LABEL else _SIDES[head]))
    return arcs[:1] + sorted(arcs[1:], key=lambda arc: -arc.probability)
