"""Settles open sentence boundaries for the first component that needs them."""

from dataclasses import dataclass, field

import numpy as np

from spacy_ensemble.pipeline.docs.words import Words
from spacy_ensemble.text.sentences import START, find_starts, train_splitter


@dataclass(frozen=True)
class Splitter:
    weights: np.ndarray = field(default_factory=lambda: np.zeros((1, 1), np.float32))

    @classmethod
    def learn(cls, gold: Words) -> "Splitter":
        """The Docs are read as one running text, so each may be a single sentence."""
        return cls(train_splitter(gold.forms, gold.spaces, gold.starts == START))

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> "Splitter":
        """`arrays` may hold others beside its own."""
        return cls(arrays["splitter"])

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {"splitter": self.weights}

    def settle(self, words: Words) -> bool:
        """Returns whether there was anything to settle."""
        was_open = words.has_open_boundaries
        if was_open:
            words.decide_sentences(
                find_starts(
                    self.weights, words.forms, words.spaces, words.doc_of_word, words.starts
                )
            )
        words.require_within_limit()
        return was_open
