"""`pipeline_parser`: any other spaCy pipeline as a member."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Self

import numpy as np
import srsly
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import load_config_from_str, load_model_from_config

from spacy_ensemble.blending.blender import Blender
from spacy_ensemble.blending.votes import Ballot, Vote
from spacy_ensemble.errors import InputError
from spacy_ensemble.files import PathLike
from spacy_ensemble.pipeline.components.base import Batched
from spacy_ensemble.pipeline.docs.keys import CONFIDENCE
from spacy_ensemble.pipeline.docs.trees import read_tree, write_tree
from spacy_ensemble.pipeline.docs.votes import store_vote
from spacy_ensemble.pipeline.docs.words import Words
from spacy_ensemble.pipeline.examples.scoring import attachment_scores
from spacy_ensemble.pipeline.hooks import blender_follows
from spacy_ensemble.pipeline.loading import load
from spacy_ensemble.text.sentences import START, UNDECIDED
from spacy_ensemble.treebank import NO_HEAD


class PipelineParser(Batched):
    """The other pipeline is saved inside this one, and is loaded at first use."""

    def __init__(self, name: str, model: str) -> None:
        self.name = name
        self._model = model
        self._inner: Language | None = None

    @property
    def inner(self) -> Language:
        if self._inner is None:
            self._inner = load(self._model)
        return self._inner

    def memory_zone(self, mem: Any = None) -> AbstractContextManager:
        """The other pipeline has a vocabulary of its own to keep from growing."""
        return self.inner.memory_zone(mem)

    def annotate(self, words: Words) -> None:
        tree = vote = self._parse(words) if len(words) else Vote.from_tree([], [])
        store_vote(words, self.name, vote)
        if not blender_follows(self):
            if len(words):
                tree = Blender().blend(Ballot(words.lengths, {self.name: vote}))
            write_tree(words, tree)

    def _parse(self, words: Words) -> Vote:
        starts = [None if start == UNDECIDED else start == START for start in words.starts.tolist()]
        spaces = words.spaces.tolist()
        copies = [
            Doc(self.inner.vocab, words.forms[part], spaces[part], sent_starts=starts[part])
            for _, part in words.by_doc()
            if part.stop > part.start
        ]
        parsed = Words(list(self.inner.pipe(copies)))
        if parsed.forms != words.forms:
            raise InputError(f"{self.name}: {self._model} changes the tokens, so it cannot vote")
        words.decide_sentences(parsed.starts == START)
        words.write_sentences()
        parsed.lengths = words.lengths
        vote = read_tree(parsed)
        if (vote.heads == NO_HEAD).all():
            raise InputError(f"{self.name}: {self._model} does not parse")
        confidences = parsed.get_extension(CONFIDENCE)
        if None not in confidences:
            vote.probs[:, 0] *= np.array(confidences)
        return vote

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, float]:
        return attachment_scores(examples, self.name, from_vote=True)

    def to_disk(self, path: PathLike, *, exclude: Iterable[str] = ()) -> None:
        self.inner.to_disk(Path(path))

    def from_disk(self, path: PathLike, *, exclude: Iterable[str] = ()) -> Self:
        self._inner = load(Path(path))
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return srsly.msgpack_dumps([self.inner.config.to_str(), self.inner.to_bytes()])

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        config, weights = srsly.msgpack_loads(data)
        self._inner = load_model_from_config(load_config_from_str(config)).from_bytes(weights)
        return self
