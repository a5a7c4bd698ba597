"""Keeps what a person has checked, and fits the rest of the parse around it."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from spacy_ensemble.blending.candidates import FALLBACK_LABEL
from spacy_ensemble.decoding import decode
from spacy_ensemble.errors import InputError
from spacy_ensemble.pipeline.docs.rows import Parse
from spacy_ensemble.treebank import NO_HEAD, ROOT_LABEL, Column, Sentence
from spacy_ensemble.treebank.annotations import Arc
from spacy_ensemble.treebank.checked import MARKS, checked
from spacy_ensemble.treebank.topology import find_fault

# A head is worth its share of the members' votes, and then these.
_CHOSEN = 0.3  # the pipeline chose it
_INHERITED = 0.2  # the word has lost its place to a checked one, and follows that
_DISTANCE = -1e-4  # for each word in between


def with_checked_cells(sentence: Sentence, column: Column, predicted: list[str]) -> list[str]:
    if column not in MARKS:
        return predicted
    cells = zip(checked(sentence, column), sentence[column], predicted, strict=True)
    return [given if is_checked else new for is_checked, given, new in cells]


def keep_checked_arcs(sentences: Sequence[Sentence], parse: Parse) -> None:
    """Change `parse` so that each sentence is one tree with its checked arcs, which are certain."""
    end = 0
    for sentence in sentences:
        start, end = end, end + len(sentence)
        marks = checked(sentence, Column.HEAD)
        if not any(marks):
            continue
        fixed = [
            head if mark else NO_HEAD for head, mark in zip(sentence.heads, marks, strict=True)
        ]
        if fault := find_fault(fixed):
            raise InputError(f"{sentence.where(fault[0])}: among the checked arcs, {fault[1]}")
        shares = [_shares(parse, word) for word in range(start, end)]
        heads = _best_tree(parse.heads[start:end], fixed, shares)
        for word, (head, given) in enumerate(zip(heads, sentence.labels, strict=True)):
            place = start + word
            if marks[word]:
                label, confidence = given, 1.0
            elif head != parse.heads[place]:
                label = _label_for(head, shares[word], parse.labels[place])
                confidence = min(1.0, shares[word][head, label])
            else:
                continue
            parse.heads[place], parse.labels[place] = head, label
            if parse.confidences is not None:
                parse.confidences[place] = confidence


def _shares(parse: Parse, word: int) -> dict[Arc, float]:
    """The members' mean probability of each arc that any of them considered."""
    shares: dict[Arc, float] = defaultdict(float)
    for vote in parse.votes.values():
        candidates = (table[word].tolist() for table in (vote.heads, vote.labels, vote.probs))
        for head, label, probability in zip(*candidates, strict=True):
            if head != NO_HEAD:
                shares[head, vote.label_names[label]] += probability / len(parse.votes)
    return shares


def _best_tree(predicted: list[int], fixed: list[int], shares: list[dict[Arc, float]]) -> list[int]:
    words = np.arange(1, len(predicted) + 1)
    scores = _DISTANCE * np.abs(words[:, None] - np.arange(len(predicted) + 1))
    for word, head in enumerate(predicted):
        if head != NO_HEAD:
            scores[word, head] += _CHOSEN
            if head and fixed[head - 1] == word + 1 and predicted[head - 1] != NO_HEAD:
                scores[word, predicted[head - 1]] += _INHERITED
            if not head and 0 in fixed:
                scores[word, fixed.index(0) + 1] += _INHERITED
        for (candidate, _), share in shares[word].items():
            scores[word, candidate] += share
    for word, head in enumerate(fixed):
        if head != NO_HEAD:
            scores[word] = -np.inf
            scores[word, head] = 0
    return decode(scores).tolist()


def _label_for(head: int, shares: dict[Arc, float], predicted: str) -> str:
    """The likeliest label for that head or, if no member considered it, for any."""
    if head == 0:
        return ROOT_LABEL
    arcs = sorted(shares, key=shares.__getitem__, reverse=True)
    labels = [label for other, label in arcs if other == head]
    labels += [predicted, *(label for _, label in arcs), FALLBACK_LABEL]
    return next(label for label in labels if label != ROOT_LABEL)
