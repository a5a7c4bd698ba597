"""Reads what there is to learn from training examples."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np
from spacy.training import Example

from spacy_ensemble.blending.votes import Vote
from spacy_ensemble.errors import InputError
from spacy_ensemble.evaluation.alignment import UNALIGNED, align_words
from spacy_ensemble.pipeline.docs.attributes import TAG_COLUMNS
from spacy_ensemble.pipeline.docs.conll import sentences_by_doc
from spacy_ensemble.pipeline.docs.words import Words
from spacy_ensemble.schemes import to_scheme
from spacy_ensemble.treebank import NO_HEAD, Sentence
from spacy_ensemble.treebank.sentence import BLANK
from spacy_ensemble.treebank.topology import find_fault

NO_TAG = "\t".join([BLANK] * len(TAG_COLUMNS))


@dataclass(frozen=True)
class Gold:
    """One example's annotation, on the words of its predicted Doc."""

    lengths: list[int]
    arcs: Vote
    tags: list[str]

    def trees(self) -> list[tuple[list[int], list[str]]]:
        heads, labels = self.arcs.tree_heads, self.arcs.tree_labels
        return [(heads[a:b], labels[a:b]) for a, b in pairwise([0, *np.cumsum(self.lengths)])]


def read_gold(examples: Sequence[Example], scheme: str | None) -> list[Gold]:
    references = Words([example.reference for example in examples])
    predicted = Words([example.predicted for example in examples])
    by_doc = zip(examples, sentences_by_doc(references), predicted.by_doc(), strict=True)
    found = []
    for example, sentences, (_, in_doc) in by_doc:
        if list(chain.from_iterable(s.forms for s in sentences)) != predicted.forms[in_doc]:
            sentences = _onto_other_words(sentences, example)
        for sentence in sentences:
            if fault := find_fault(sentence.heads):
                raise InputError(
                    f"in the training sentence {' '.join(sentence.forms)!r}: {fault[1]}"
                )
            if scheme:
                sentence.set_tree(*to_scheme(scheme, sentence.heads, sentence.labels))
        arcs = Vote.from_sentences(sentences)
        arcs.probs[arcs.heads == NO_HEAD] = 0
        rows = (zip(*(s[column] for column in TAG_COLUMNS), strict=True) for s in sentences)
        found.append(Gold(list(map(len, sentences)), arcs, list(map("\t".join, chain(*rows)))))
    return found


def _onto_other_words(gold: list[Sentence], example: Example) -> list[Sentence]:
    """Where the tokenizer disagrees with the treebank, only the words that match are taught."""
    (ours,) = sentences_by_doc(Words([example.predicted]))
    forms = list(chain.from_iterable(sentence.forms for sentence in ours))
    alignment = align_words(gold, ours)
    spans = list(pairwise([0, *np.cumsum([len(sentence) for sentence in gold])]))
    firsts = [next((w for w in alignment[a:b] if w != UNALIGNED), None) for a, b in spans]
    cuts = [0, *[first for first in firsts if first is not None][1:], len(forms)]
    matched = [
        (s, alignment[a:b])
        for s, (a, b), f in zip(gold, spans, firsts, strict=True)
        if f is not None
    ]
    sentences = [Sentence.from_forms(forms[start:end]) for start, end in pairwise(cuts)]
    for sentence, start, (source, places) in zip(sentences, cuts, matched, strict=False):
        new_number = [
            0,
            *(NO_HEAD if place == UNALIGNED else place - start + 1 for place in places),
            NO_HEAD,
        ]
        origin = {number - 1: word for word, number in enumerate(new_number[1:]) if number > 0}

        def moved(
            values: list, missing: object, origin: dict = origin, size: int = len(sentence)
        ) -> list:
            return [values[origin[word]] if word in origin else missing for word in range(size)]

        heads = moved([new_number[head] for head in source.heads], NO_HEAD)
        sentence.set_tree(heads, moved(source.labels, BLANK))
        for column in TAG_COLUMNS:
            sentence[column] = moved(source[column], BLANK)
    return sentences
