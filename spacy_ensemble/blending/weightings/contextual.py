"""The log-linear ranker, with cues on how an arc fits the tree that equal votes would give."""

from itertools import pairwise

import numpy as np

from spacy_ensemble.blending.candidates import Candidates
from spacy_ensemble.blending.election import elect
from spacy_ensemble.blending.weightings.base import register_weighting
from spacy_ensemble.blending.weightings.fixed import Count
from spacy_ensemble.blending.weightings.loglinear import LogLinear
from spacy_ensemble.treebank import base_label
from spacy_ensemble.treebank.topology import children_of


@register_weighting("contextual")
class Contextual(LogLinear):
    reads_words = True

    def cues(self, candidates: Candidates) -> list[list[str]]:
        """Words with one candidate are left out, since nothing is decided there."""
        tree = elect(candidates, Count().score(candidates), True, "cle").tree
        bases = list(map(base_label, candidates.label_names))
        voted = [bases[label] for label in tree.labels[:, 0].tolist()]
        forms = [form.lower() for form in candidates.ballot.forms or voted]
        heads, offsets = tree.tree_heads, candidates.offsets.tolist()
        cues: list[list[str]] = [["undisputed"] for _ in range(len(candidates))]
        for start, end in pairwise([0, *candidates.ballot.lengths.cumsum().tolist()]):
            sentence_heads = np.array(heads[start:end])
            sentence = _Sentence(sentence_heads, ["", *voted[start:end]], ["", *forms[start:end]])
            for word in range(start, end):
                for one in range(offsets[word], offsets[word + 1]):
                    if offsets[word + 1] - offsets[word] > 1:
                        arc = int(candidates.heads[one]), bases[candidates.labels[one]]
                        cues[one] = sentence.cues(word - start + 1, *arc)
        return cues


class _Sentence:
    def __init__(self, heads: np.ndarray, labels: list[str], forms: list[str]) -> None:
        """`labels` and `forms` start with an entry for ROOT."""
        self.labels, self.forms = labels, forms
        self.heads = heads
        self.children = children_of(heads.tolist())

    def cues(self, word: int, head: int, label: str) -> list[str]:
        arc = f"{label} {'<' if head < word else '>'}"
        low, high = sorted((word, head))
        inner = self.heads[low : high - 1]
        crosses = head > 0 and bool(((inner < low) | (inner > high)).any())
        siblings = {self.labels[other] for other in self.children[head] if other != word}
        return [
            f"crosses {crosses}",
            f"{arc} length {(high - low).bit_length() * (head > 0)}",
            f"{arc} under {self.labels[head]}",
            f"{label} is {self.forms[word]}",
            f"{label} ends {self.forms[word][-2:]}",
            f"{arc} head is {self.forms[head]}",
            f"{arc} head ends {self.forms[head][-2:]}",
            *(f"{label} beside {other}" for other in siblings),
            *{f"{label} over {self.labels[child]}" for child in self.children[word]},
        ]
