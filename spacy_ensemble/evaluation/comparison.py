"""A parse laid over the gold words, whatever its own tokenization."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from spacy_ensemble.evaluation.alignment import UNALIGNED, align_words
from spacy_ensemble.evaluation.attachment import Matches, match_sentences
from spacy_ensemble.treebank import NO_HEAD, Sentence
from spacy_ensemble.treebank.sentence import BLANK


@dataclass(frozen=True)
class Comparison:
    gold: Sequence[Sentence]
    predicted: Sequence[Sentence]
    matches: Matches
    right_predictions: np.ndarray  # `matches.labelled`, but for each predicted word
    # The predicted arcs of each gold sentence. A head is open where the word or its head has no
    # counterpart in that sentence, and a label is blank where the word has none.
    heads: list[list[int]]
    labels: list[list[str]]

    def count_per_sentence(self, flags: np.ndarray) -> np.ndarray:
        """How many of each gold sentence's words are flagged."""
        lengths = [len(sentence) for sentence in self.gold]
        return np.add.reduceat(flags.astype(int), np.cumsum(lengths) - lengths)


def compare(gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> Comparison:
    alignment = align_words(gold, predicted)
    matches = match_sentences(gold, predicted)
    right_predictions = np.zeros(matches.predicted_words, dtype=bool)
    right_predictions[np.array(alignment)[matches.labelled]] = True

    # By the word's index in the file: its head, the index before its sentence, and its label.
    arcs = {UNALIGNED: (NO_HEAD, 0, BLANK)}
    for sentence in predicted:
        start = len(arcs) - 1
        for index, (head, label) in enumerate(zip(sentence.heads, sentence.labels, strict=True)):
            arcs[start + index] = (head, start - 1, label)

    heads, labels, start = [], [], 0
    for sentence in gold:
        theirs = alignment[start : start + len(sentence)]
        start += len(sentence)
        ours = {index: word for word, index in enumerate(theirs, 1)}
        found = [arcs[index] for index in theirs]
        heads.append([ours.get(base + h, NO_HEAD) if h > 0 else h for h, base, _ in found])
        labels.append([label for _, _, label in found])
    return Comparison(gold, predicted, matches, right_predictions, heads, labels)
