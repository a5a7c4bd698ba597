"""Settles open sentence boundaries for the first component that needs them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from spacy_ensemble.pipeline.docs.conll import sentences_of
from spacy_ensemble.pipeline.docs.words import Words
from spacy_ensemble.text.running_text import RunningText
from spacy_ensemble.text.sentences import SentenceModel
from spacy_ensemble.treebank import Sentence

_NAME = "splitter"
_MOST_WORDS = 250_000  # of examples; more would add time and little else


@dataclass(frozen=True)
class Splitter:
    """Every member has one and only the first uses it, so it is unpacked when it is needed."""

    arrays: dict[str, np.ndarray] | None = None

    @classmethod
    def learn(cls, gold: Words) -> "Splitter":
        """The Docs are read as one running text, so each may be a single sentence."""
        return cls().trained_on(
            sentences_of(Words(gold.docs[: int(gold.offsets.searchsorted(_MOST_WORDS))]))
        )

    def trained_on(self, sentences: Sequence[Sentence]) -> "Splitter":
        """If it is trained already, it keeps what it knows."""
        if not sentences:
            return self
        return Splitter(self._model.trained_on(RunningText.of(sentences)).to_arrays(_NAME))

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> "Splitter":
        """`arrays` may hold others beside its own."""
        return cls({name: array for name, array in arrays.items() if name.startswith(_NAME)})

    def to_arrays(self) -> dict[str, np.ndarray]:
        return self.arrays or {}

    def settle(self, words: Words) -> bool:
        """Returns whether there was anything to settle."""
        was_open = words.has_open_boundaries
        if was_open:
            types, type_ids = words.types
            found = self._model.find_starts(types.forms, type_ids, words.gaps, words.starts)
            words.decide_sentences(found)
        words.require_within_limit()
        return was_open

    @cached_property
    def _model(self) -> SentenceModel:
        return SentenceModel.from_arrays(self.arrays, _NAME) if self.arrays else SentenceModel()
