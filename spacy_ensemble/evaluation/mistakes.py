"""Which mistakes a parser makes most, where, and whether other parsers make them too."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

from spacy_ensemble.evaluation.attachment import Matches
from spacy_ensemble.evaluation.comparison import Comparison
from spacy_ensemble.treebank import NO_HEAD, Column, base_label
from spacy_ensemble.treebank.sentence import BLANK

_SHOWN = 10


def label_confusions(comparison: Comparison) -> list[dict[str, Any]]:
    """The commonest pairs of a gold label and a wrong one, subtypes ignored."""
    pairs = Counter(
        (base_label(gold), base_label(predicted))
        for sentence, labels in zip(comparison.gold, comparison.labels, strict=True)
        for gold, predicted in zip(sentence.labels, labels, strict=True)
        if predicted != BLANK and base_label(gold) != base_label(predicted)
    )
    return [
        {"gold": gold, "predicted": predicted, "count": count}
        for (gold, predicted), count in pairs.most_common(_SHOWN)
    ]


def head_confusions(comparison: Comparison) -> list[dict[str, Any]]:
    """The commonest wrong attachments, by gold label and the gold UPOS of the two heads."""
    kinds: Counter[tuple[str, str, str]] = Counter()
    for sentence, heads in zip(comparison.gold, comparison.heads, strict=True):
        tags = ["ROOT", *sentence[Column.UPOS]]
        kinds.update(
            (base_label(label), tags[gold], tags[predicted])
            for label, gold, predicted in zip(sentence.labels, sentence.heads, heads, strict=True)
            if predicted not in (gold, NO_HEAD)
        )
    return [
        {"label": label, "gold_head": gold, "predicted_head": predicted, "count": count}
        for (label, gold, predicted), count in kinds.most_common(_SHOWN)
    ]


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
