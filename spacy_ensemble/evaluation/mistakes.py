"""Which mistakes a parser makes most, where, and whether other parsers make them too."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from spacy_ensemble.evaluation.attachment import Matches
from spacy_ensemble.evaluation.comparison import Comparison
from spacy_ensemble.treebank import NO_HEAD, Column, base_label
from spacy_ensemble.treebank.sentence import BLANK

_SHOWN = 10


# Gold words, counted from 0 through the file, by what they have in common.
Words = dict[Any, list[int]]


def words_by_label(comparison: Comparison) -> dict[str, Words]:
    """Those that have each label in `gold`, that are `missed` with it, and `spurious` with it."""
    kinds: dict[str, Words] = {kind: defaultdict(list) for kind in ("gold", "missed", "spurious")}
    right = comparison.matches.labelled.tolist()
    for word, (gold, predicted) in enumerate(_base_labels(comparison)):
        kinds["gold"][gold].append(word)
        if not right[word]:
            kinds["missed"][gold].append(word)
            kinds["spurious"][predicted].append(word)
    return kinds


def words_by_label_confusion(comparison: Comparison) -> Words:
    """By the gold label and the wrong one, subtypes ignored."""
    words = defaultdict(list)
    for word, (gold, predicted) in enumerate(_base_labels(comparison)):
        if predicted not in (gold, BLANK):
            words[gold, predicted].append(word)
    return words


def words_by_head_confusion(comparison: Comparison) -> Words:
    """By the gold label, and the gold UPOS of the right head and of the wrong one."""
    words, start = defaultdict(list), 0
    for sentence, heads in zip(comparison.gold, comparison.heads, strict=True):
        tags = ["ROOT", *sentence[Column.UPOS]]
        arcs = zip(sentence.labels, sentence.heads, heads, strict=True)
        for word, (label, gold, predicted) in enumerate(arcs, start):
            if predicted not in (gold, NO_HEAD):
                words[base_label(label), tags[gold], tags[predicted]].append(word)
        start += len(heads)
    return words


def label_confusions(comparison: Comparison) -> list[dict[str, Any]]:
    return _commonest(words_by_label_confusion(comparison), ("gold", "predicted"))


def head_confusions(comparison: Comparison) -> list[dict[str, Any]]:
    return _commonest(words_by_head_confusion(comparison), ("label", "gold_head", "predicted_head"))


def _commonest(words: Words, names: tuple[str, ...]) -> list[dict[str, Any]]:
    counts = Counter({confusion: len(found) for confusion, found in words.items()})
    return [
        dict(zip(names, confusion, strict=True), count=count)
        for confusion, count in counts.most_common(_SHOWN)
    ]


def _base_labels(comparison: Comparison) -> Iterator[tuple[str, str]]:
    for sentence, labels in zip(comparison.gold, comparison.labels, strict=True):
        yield from zip(map(base_label, sentence.labels), map(base_label, labels), strict=True)


def worst_sentences(comparison: Comparison) -> list[dict[str, Any]]:
    """The gold sentences with the most LAS errors; `index` counts from 0."""
    errors = comparison.count_per_sentence(~comparison.matches.labelled)
    return [
        {
            "index": index,
            "sent_id": comparison.gold[index].comment("sent_id"),
            "words": len(comparison.gold[index]),
            "errors": int(errors[index]),
        }
        for index in np.argsort(-errors, kind="stable")[:_SHOWN].tolist()
        if errors[index]
    ]


def error_overlap(matches: Mapping[str, Matches]) -> dict[str, Any]:
    """How parsers' LAS errors coincide, in percent.

    `shared[a][b]` is the share of a's errors on words that b gets wrong too, and `right_in[n]`
    the share of words that just n parsers get right. The oracle takes a right arc wherever any
    parser has one, tree or not.
    """
    right = np.array([match.labelled for match in matches.values()])
    wrong = dict(zip(matches, ~right, strict=True))
    counts = np.bincount(right.sum(axis=0), minlength=len(matches) + 1)
    any_head = np.any([match.head for match in matches.values()], axis=0)
    return {
        "oracle": {
            "uas": 100 * float(any_head.mean()),
            "las": 100 * float(right.any(axis=0).mean()),
        },
        "right_in": (100 * counts / counts.sum()).tolist(),
        "shared": {
            name: {
                other: 100 * float(theirs[ours].mean()) if ours.any() else None
                for other, theirs in wrong.items()
            }
            for name, ours in wrong.items()
        },
    }
