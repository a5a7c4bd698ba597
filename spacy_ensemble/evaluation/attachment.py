"""Which gold words a parser got right, and the scores that follow."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import chain
from typing import Self

import numpy as np

from spacy_ensemble.evaluation.alignment import UNALIGNED, align_words, sentence_spans
from spacy_ensemble.numbering import numbered
from spacy_ensemble.treebank import NO_HEAD, Column, Sentence, base_label

_ROOT = -2
_NO_MATCH = -3


@dataclass(frozen=True)
class Matches:
    """One boolean for each gold word. Punctuation counts like any other word."""

    head: np.ndarray
    label: np.ndarray  # subtypes ignored
    full_label: np.ndarray
    predicted_words: int

    @classmethod
    def of(
        cls,
        gold_heads: np.ndarray,
        gold_labels: np.ndarray,
        heads: np.ndarray,
        labels: np.ndarray,
        label_names: tuple[str, ...],
    ) -> Self:
        """Labels are places in `label_names`. An open head is never right."""
        bases = base_label_ids(label_names)
        return cls(
            head=(heads == gold_heads) & (heads != NO_HEAD),
            label=bases[labels] == bases[gold_labels],
            full_label=labels == gold_labels,
            predicted_words=len(heads),
        )

    @staticmethod
    def joined(parts: Sequence["Matches"]) -> "Matches":
        return Matches(
            np.concatenate([part.head for part in parts]),
            np.concatenate([part.label for part in parts]),
            np.concatenate([part.full_label for part in parts]),
            sum(part.predicted_words for part in parts),
        )

    def __getitem__(self, words: np.ndarray) -> "Matches":
        """Those of a mask over the gold words."""
        return Matches(
            self.head[words], self.label[words], self.full_label[words], int(words.sum())
        )

    @cached_property
    def labelled(self) -> np.ndarray:
        """What LAS counts."""
        return self.head & self.label

    @property
    def fully_labelled(self) -> np.ndarray:
        """What `arc_confidence` is the probability of."""
        return self.head & self.full_label

    def f1(self, right: np.ndarray) -> float:
        """In percent. With gold words this is plain accuracy."""
        return 100 * (2 * int(right.sum()) / max(1, len(right) + self.predicted_words))

    def scores(self) -> dict[str, float]:
        return {
            "uas": self.f1(self.head),
            "las": self.f1(self.labelled),
            "full_las": self.f1(self.fully_labelled),
            "label_accuracy": self.f1(self.label),
        }


@lru_cache(maxsize=64)
def base_label_ids(names: tuple[str, ...]) -> np.ndarray:
    """The same number for labels that differ only in subtype."""
    return numbered(list(map(base_label, names)), np.int32)[1]


def match_sentences(gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> Matches:
    """Compare two parses of one text, which may split words and sentences differently."""
    return _match_aligned(gold, predicted, np.array(align_words(gold, predicted)))


def score_sentences(
    gold: Sequence[Sentence], predicted: Sequence[Sentence]
) -> tuple[dict[str, float], Matches]:
    """Attachment scores, and F1 of words, sentences, tags and lemmas, in percent."""
    alignment = np.array(align_words(gold, predicted))
    matches = _match_aligned(gold, predicted, alignment)
    aligned = alignment != UNALIGNED
    scores = matches.scores() | {"words": matches.f1(aligned)}
    spans, predicted_spans = sentence_spans(gold), sentence_spans(predicted)
    scores["sentences"] = 100 * (2 * len(spans & predicted_spans) / (len(gold) + len(predicted)))
    for name, column in (("upos", Column.UPOS), ("xpos", Column.XPOS), ("lemmas", Column.LEMMA)):
        ours, theirs = (
            np.array([cell for sentence in side for cell in sentence[column]], dtype=object)
            for side in (gold, predicted)
        )
        same = ours == theirs[alignment]
        if column == Column.LEMMA:
            same |= ours == "_"
        scores[name] = matches.f1(aligned & same)
    return scores, matches


def _match_aligned(
    gold: Sequence[Sentence], predicted: Sequence[Sentence], alignment: np.ndarray
) -> Matches:
    aligned = alignment != UNALIGNED
    their_heads = _file_wide_heads(predicted)
    to_gold = np.full(len(their_heads), _NO_MATCH)
    to_gold[alignment[aligned]] = np.flatnonzero(aligned)
    heads = np.where(their_heads >= 0, to_gold[their_heads.clip(0)], their_heads)
    labels = [*chain.from_iterable(sentence.labels for sentence in predicted), ""]
    gold_labels = list(chain.from_iterable(sentence.labels for sentence in gold))
    names, places = numbered(gold_labels + [labels[index] for index in alignment.tolist()])
    matches = Matches.of(
        _file_wide_heads(gold),
        places[: len(gold_labels)],
        np.where(aligned, heads[alignment], _NO_MATCH),
        places[len(gold_labels) :],
        tuple(names),
    )
    return replace(matches, predicted_words=len(their_heads))


def _file_wide_heads(sentences: Sequence[Sentence]) -> np.ndarray:
    lengths = np.array([len(sentence) for sentence in sentences])
    heads = np.array([head for sentence in sentences for head in sentence.heads])
    first_word = np.repeat(np.cumsum(lengths) - lengths, lengths)
    return np.select([heads > 0, heads == 0], [first_word + heads - 1, _ROOT], NO_HEAD)
