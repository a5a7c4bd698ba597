"""Scores by kind of sentence and kind of arc, in percent."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from spacy_ensemble.evaluation.comparison import Comparison
from spacy_ensemble.treebank import NO_HEAD, Sentence, base_label
from spacy_ensemble.treebank.topology import depths, non_projective_arcs

# By parser, then group, then figure. A share of nothing is None.
Breakdown = dict[str, dict[str, dict[str, float | None]]]


@dataclass(frozen=True)
class _Ranges:
    names: Sequence[str]
    starts: Sequence[int]  # of all ranges but the first

    def name(self, value: int) -> str:
        return self.names[bisect_right(self.starts, value)]


_SENTENCE_LENGTHS = _Ranges(["1-10", "11-20", "21-30", "31-40", "41+"], [11, 21, 31, 41])
_ARC_LENGTHS = _Ranges(
    ["root", "1", "2", "3", "4", "5-6", "7-9", "10-14", "15+"], [1, 2, 3, 4, 5, 7, 10, 15]
)
_HEAD_POSITIONS = _Ranges(
    ["≤-10", "-9…-5", "-4…-3", "-2", "-1", "+1", "+2", "+3…4", "+5…9", "≥+10"],
    [-9, -4, -2, -1, 1, 2, 3, 5, 10],
)
_DEPTHS = _Ranges(["1", "2", "3", "4", "5", "6", "7+"], [2, 3, 4, 5, 6, 7])
_PROJECTIVITY = ["projective", "non-projective"]


def _arc_length(sentence: Sentence) -> Iterator[str | None]:
    for word, head in enumerate(sentence.heads, 1):
        yield None if head == NO_HEAD else _ARC_LENGTHS.name(abs(head - word) if head else 0)


def _head_position(sentence: Sentence) -> Iterator[str | None]:
    for word, head in enumerate(sentence.heads, 1):
        yield _HEAD_POSITIONS.name(head - word) if head > 0 else None


def _depth(sentence: Sentence) -> Iterator[str | None]:
    for depth in depths(sentence.heads):
        yield _DEPTHS.name(depth) if depth else None


def _projectivity(sentence: Sentence) -> Iterator[str | None]:
    heads = sentence.heads
    # In a partial tree, an open word under an arc may or may not descend from the arc's head.
    is_whole = all(depths(heads))
    for crosses in non_projective_arcs(heads):
        yield _PROJECTIVITY[crosses] if is_whole else None


def _label(sentence: Sentence) -> Iterator[str | None]:
    for head, label in zip(sentence.heads, sentence.labels, strict=True):
        yield None if head == NO_HEAD else base_label(label)


# Each word's group (None for no group), and the groups' order (None for commonest first).
ARC_PROPERTIES: dict[
    str, tuple[Callable[[Sentence], Iterator[str | None]], Sequence[str] | None]
] = {
    "arc_length": (_arc_length, _ARC_LENGTHS.names),
    "head_position": (_head_position, _HEAD_POSITIONS.names),
    "depth": (_depth, _DEPTHS.names),
    "projectivity": (_projectivity, _PROJECTIVITY),
    "label": (_label, None),
}


def by_arc_property(
    gold: Sequence[Sentence], comparisons: Mapping[str, Comparison], arc_property: str
) -> Breakdown:
    """Labelled precision, recall, F1 and errors, by one of `ARC_PROPERTIES`.

    Recall groups the arcs as the gold trees have them, and precision as the parser has them.
    """
    groups_of, order = ARC_PROPERTIES[arc_property]
    gold_groups = [group for sentence in gold for group in groups_of(sentence)]
    predicted_groups = {
        name: [group for sentence in comparison.predicted for group in groups_of(sentence)]
        for name, comparison in comparisons.items()
    }
    in_gold = Counter(gold_groups)
    seen = set(gold_groups).union(*predicted_groups.values())
    order = order or sorted(filter(None, seen), key=lambda group: (-in_gold[group], group))
    breakdown: Breakdown = {}
    for name, comparison in comparisons.items():
        predicted = Counter(predicted_groups[name])
        right = Counter(compress(predicted_groups[name], comparison.right_predictions))
        found = Counter(compress(gold_groups, comparison.matches.labelled))
        breakdown[name] = {
            group: _arc_scores(in_gold[group], found[group], predicted[group], right[group])
            for group in order
            if group in seen
        }
    return breakdown


def by_sentence_length(
    gold: Sequence[Sentence], comparisons: Mapping[str, Comparison]
) -> Breakdown:
    """UAS and LAS over the gold words of short to long sentences."""
    lengths = [len(sentence) for sentence in gold]
    groups = np.repeat([_SENTENCE_LENGTHS.name(length) for length in lengths], lengths)
    words = {group: np.flatnonzero(groups == group) for group in _SENTENCE_LENGTHS.names}
    return {
        name: {
            group: {
                "gold": len(chosen),
                "uas": _percent(comparison.matches.head[chosen].sum(), len(chosen)),
                "las": _percent(comparison.matches.labelled[chosen].sum(), len(chosen)),
            }
            for group, chosen in words.items()
            if len(chosen)
        }
        for name, comparison in comparisons.items()
    }


def _arc_scores(gold: int, found: int, predicted: int, right: int) -> dict[str, float | None]:
    precision, recall = _percent(right, predicted), _percent(found, gold)
    f1 = 2 * precision * recall / (precision + recall) if precision and recall else 0.0
    return {
        "gold": gold,
        "predicted": predicted,
        "precision": precision,
        "recall": recall,
        "f1": f1 if gold or predicted else None,
        "missed": gold - found,
        "spurious": predicted - right,
    }


def _percent(part: int, whole: int) -> float | None:
    return 100 * int(part) / whole if whole else None
