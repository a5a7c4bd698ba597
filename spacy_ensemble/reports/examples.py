"""The sentences behind a report's counts, as `templates/examples.js` needs them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from spacy_ensemble.evaluation.comparison import Comparison
from spacy_ensemble.reports.drawing import drawable
from spacy_ensemble.treebank import Sentence


class Examples:
    def __init__(self, gold: Sequence[Sentence], comparisons: Mapping[str, Comparison]) -> None:
        self.gold = gold
        self.comparisons = comparisons
        self.lengths = np.array([len(sentence) for sentence in gold])
        self.starts = np.cumsum(self.lengths) - self.lengths
        self.lists: list[dict[str, Any]] = []

    def of_words(self, parser: str, title: str, words: Sequence[int]) -> int | None:
        """List gold words, counted from 0 through the file. Gives the list's number, unless empty.

        The parser's errors come first, and short sentences before long ones.
        """
        if not words:
            return None
        chosen = np.array(words)
        lengths = self.lengths[self.starts.searchsorted(chosen, "right") - 1]
        order = np.lexsort((lengths, self.comparisons[parser].matches.labelled[chosen]))
        return self._add(parser, title=title, words=chosen[order].tolist())

    def of_sentence(self, parser: str, index: int) -> int:
        return self._add(parser, title="One sentence", sentence=index)

    def _add(self, parser: str, **content: Any) -> int:
        self.lists.append({"parser": list(self.comparisons).index(parser), **content})
        return len(self.lists) - 1

    def data(self) -> dict[str, Any]:
        return {
            "sentences": [drawable(s) | {"id": s.comment("sent_id")} for s in self.gold],
            "starts": self.starts.tolist(),
            "parsers": [
                {"name": name, "differences": _differences(comparison)}
                for name, comparison in self.comparisons.items()
            ],
            "lists": self.lists,
        }


def _differences(comparison: Comparison) -> dict[int, tuple[int, str, bool, bool]]:
    """By gold word, each arc that is not the gold one, and whether its head and label count."""
    matches = comparison.matches
    heads = [head for sentence in comparison.heads for head in sentence]
    labels = [label for sentence in comparison.labels for label in sentence]
    return {
        word: (heads[word], labels[word], bool(matches.head[word]), bool(matches.label[word]))
        for word in np.flatnonzero(~matches.fully_labelled).tolist()
    }
