"""Which gold words a parser got right, and the scores that follow."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from spacy_ensemble.evaluation.alignment import UNALIGNED, align_words, sentence_spans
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

    @property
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


def match_arcs(
    gold_heads: Sequence[int] | np.ndarray,
    gold_labels: Sequence[str],
    heads: Sequence[int] | np.ndarray,
    labels: Sequence[str],
    predicted_words: int | None = None,
) -> Matches:
    """Compare two parses of the same words."""
    pairs = list(zip(gold_labels, labels, strict=True))
    return Matches(
        head=(np.asarray(gold_heads) == np.asarray(heads)) & (np.asarray(heads) != NO_HEAD),
        label=np.array([a == b or base_label(a) == base_label(b) for a, b in pairs], dtype=bool),
        full_label=np.array([a == b for a, b in pairs], dtype=bool),
        predicted_words=len(heads) if predicted_words is None else predicted_words,
    )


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
    return match_arcs(
        _file_wide_heads(gold),
        list(chain.from_iterable(sentence.labels for sentence in gold)),
        np.where(aligned, heads[alignment], _NO_MATCH),
        [labels[index] for index in alignment.tolist()],
        len(their_heads),
    )


def _file_wide_heads(sentences: Sequence[Sentence]) -> np.ndarray:
    lengths = np.array([len(sentence) for sentence in sentences])
    heads = np.array([head for sentence in sentences for head in sentence.heads])
    first_word = np.repeat(np.cumsum(lengths) - lengths, lengths)
    return np.select([heads > 0, heads == 0], [first_word + heads - 1, _ROOT], NO_HEAD)
