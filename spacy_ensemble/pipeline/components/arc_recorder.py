"""`arc_recorder`: the parse that a Doc has now, as a vote."""

from collections.abc import Iterable
from typing import Any

from spacy.training import Example

from spacy_ensemble.errors import InputError
from spacy_ensemble.pipeline.components.base import Batched
from spacy_ensemble.pipeline.docs.trees import clear_tree, read_tree
from spacy_ensemble.pipeline.docs.votes import store_vote
from spacy_ensemble.pipeline.docs.words import Words
from spacy_ensemble.pipeline.examples.scoring import attachment_scores


class ArcRecorder(Batched):
    def __init__(self, name: str, clear: bool) -> None:
        self.name = name
        self.clear = clear

    def annotate(self, words: Words) -> None:
        if not all(doc.has_annotation("DEP") for doc in words.docs):
            raise InputError(f"{self.name} found no parse to record; put a parser before it")
        was_open = words.has_open_boundaries
        if len(words):
            store_vote(words, self.name, read_tree(words))
        if was_open:
            words.write_sentences()
        if self.clear:
            clear_tree(words)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, float]:
        return attachment_scores(examples, self.name, from_vote=True)
