"""`ensemble_blender`: votes over `doc._.arcs` and writes the tree."""

import warnings
from collections.abc import Iterable
from itertools import groupby
from typing import Any

from spacy.training import Example

from spacy_ensemble.blending.blender import FILE_NAME, Blender
from spacy_ensemble.blending.votes import Ballot, Vote
from spacy_ensemble.errors import InputError
from spacy_ensemble.files import PathLike
from spacy_ensemble.pipeline.components.base import Batched, Stored
from spacy_ensemble.pipeline.docs.attributes import read_column
from spacy_ensemble.pipeline.docs.trees import write_tree
from spacy_ensemble.pipeline.docs.votes import load_votes, mark_blended, stored_members
from spacy_ensemble.pipeline.docs.words import Words
from spacy_ensemble.pipeline.examples.scoring import attachment_scores
from spacy_ensemble.treebank import Column

_NO_MEMBERS = """{name} has no parser's vote for these words. Add a member before it:

    nlp.add_pipe("pipeline_parser", config={{"model": "path/or/package"}}, before="{name}")

or a trained "graph_parser" or "transition_parser", or "arc_recorder" after a stock parser. \
Votes cast before the tokens or sentences changed no longer count."""


class EnsembleBlender(Batched, Stored):
    blends_votes = True
    file_name = FILE_NAME

    def __init__(self, name: str, *, weights: str, decoder: str, blender: str | None) -> None:
        self.name = name
        # Files are read at first use, since a saved pipeline has its own copy of them.
        self._source = weights, decoder, blender
        self._blender: Blender | None = None
        if blender is None and not weights.startswith("rules:"):
            self._blender = Blender.unfitted(weights, decoder)

    @property
    def blender(self) -> Blender:
        """Assign the result of `fit_blender` to use it."""
        if self._blender is None:
            weights, decoder, folder = self._source
            self._blender = Blender.load(folder) if folder else Blender.unfitted(weights, decoder)
        return self._blender

    @blender.setter
    def blender(self, blender: Blender) -> None:
        self._blender = blender

    def annotate(self, words: Words) -> None:
        members = stored_members(words)
        if len(set(members)) == 1:
            self._blend(words, members[0])
            return
        by_members = sorted(zip(members, words.docs, strict=True), key=lambda pair: pair[0])
        for names, group in groupby(by_members, key=lambda pair: pair[0]):
            self._blend(Words([doc for _, doc in group]), names)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, float]:
        return attachment_scores(examples, self.name, from_vote=False)

    def dump(self) -> bytes:
        return self.blender.to_bytes()

    def restore(self, data: bytes, source: PathLike) -> None:
        self._blender = Blender.from_bytes(data, source)

    def _blend(self, words: Words, members: tuple[str, ...]) -> None:
        if not len(words):
            write_tree(words, Vote.from_tree([], []))
            return
        blender = self.blender
        ballot = read_ballot(words, members, blender.weighting.reads_words)
        if not any(vote.names_heads for vote in ballot.votes.values()):
            raise InputError(_NO_MEMBERS.format(name=self.name))
        if unknown := blender.members and set(members) - set(blender.members):
            warnings.warn(
                f"{self.name} was not fitted on {sorted(unknown)}, and ignores their votes",
                stacklevel=2,
            )
        words.require_within_limit()
        write_tree(words, blender.blend(ballot))
        for doc in words.docs:
            mark_blended(doc)


def read_ballot(words: Words, members: tuple[str, ...], with_words: bool = True) -> Ballot:
    votes = load_votes(words, members)
    if not with_words:
        return Ballot(words.lengths, votes)
    tags = read_column(words, Column.UPOS)
    return Ballot(words.lengths, votes, tags if set(tags) != {"_"} else None, words.forms)
