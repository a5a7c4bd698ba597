"""`ensemble_blender`: votes over `doc._.arcs` and writes the tree."""

import warnings
from collections.abc import Iterable
from itertools import groupby
from pathlib import Path
from typing import Any

from spacy.training import Example
from spacy.util import load_config

from spacy_ensemble.blending.blender import FILE_NAME, Blender
from spacy_ensemble.blending.votes import Ballot, Vote
from spacy_ensemble.blending.weightings import Weights
from spacy_ensemble.errors import InputError
from spacy_ensemble.files import PathLike, unpack
from spacy_ensemble.pipeline.components.base import Batched, Stored
from spacy_ensemble.pipeline.docs.attributes import read_column
from spacy_ensemble.pipeline.docs.trees import write_tree
from spacy_ensemble.pipeline.docs.votes import join_votes, load_votes, mark_blended, stored_votes
from spacy_ensemble.pipeline.docs.words import Words
from spacy_ensemble.pipeline.examples.scoring import attachment_scores
from spacy_ensemble.treebank import Column

_FORMAT_1_DEFAULTS = {"weights": "count", "decoder": "cle"}  # filled in, whatever was fitted
_NO_MEMBERS = """{name} has no parser's vote for these words. Add a member before it:

    nlp.add_pipe("pipeline_parser", config={{"model": "path/or/package"}}, before="{name}")

or a trained "graph_parser" or "transition_parser", or "arc_recorder" after a stock parser. \
Votes cast before the tokens or sentences changed no longer count."""


class EnsembleBlender(Batched, Stored):
    blends_votes = True
    file_name = FILE_NAME

    def __init__(
        self, name: str, *, weights: Weights | None, decoder: str | None, blender: str | None
    ) -> None:
        self.name = name
        self._config: dict[str, Any] = {
            "weights": weights,
            "decoder": decoder,
            "blender": blender,
        }
        self.settings = self._config.copy()  # what was asked for; None leaves it to fitting
        # Files are read at first use, since a saved pipeline has its own copy of them.
        reads_files = blender is not None or str(weights).startswith("rules:")
        self._blender = None if reads_files else Blender.choose(**self._config)

    @property
    def blender(self) -> Blender:
        """Assign the `blender` of a `Fit` to use it."""
        if self._blender is None:
            self._blender = Blender.choose(**self.settings)
        return self._blender

    @blender.setter
    def blender(self, blender: Blender) -> None:
        self._blender = blender

    def annotate(self, words: Words) -> None:
        stored = stored_votes(words)
        members = list(map(tuple, stored))
        if len(set(members)) == 1:
            self._blend(words, join_votes(stored, members[0]))
            return
        by_members = sorted(zip(members, words.docs, strict=True), key=lambda pair: pair[0])
        for _, group in groupby(by_members, key=lambda pair: pair[0]):
            self.annotate(Words([doc for _, doc in group]))

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, float]:
        return attachment_scores(examples, self.name, from_vote=False)

    def dump(self) -> bytes:
        return self.blender.to_bytes(config=self._config)

    def restore(self, data: bytes, source: PathLike) -> None:
        """Settings that changed since it was saved, as by `spacy.load(config=...)`, win."""
        saved = Blender.from_bytes(data, source)
        before = unpack(data, source)[0].get("config") or _config_beside(source) or self._config
        changed = {k: v for k, v in self._config.items() if v not in (None, before.get(k))}
        if _FORMAT_1_DEFAULTS.items() <= before.items():
            self.settings = self._config | dict.fromkeys(_FORMAT_1_DEFAULTS) | changed
        if changed.keys() & {"weights", "blender"}:
            self._blender = Blender.choose(**changed)
            if "weights" in changed:
                self._blender = self._blender.with_decoder(changed.get("decoder", saved.decoder))
        else:
            self._blender = Blender.choose(blender=saved, **changed)

    def _blend(self, words: Words, votes: dict[str, Vote]) -> None:
        if not len(words):
            write_tree(words, Vote.from_tree([], []))
            return
        blender = self.blender
        ballot = _ballot(words, votes, blender.weighting.reads_words)
        if not any(vote.names_heads for vote in votes.values()):
            raise InputError(_NO_MEMBERS.format(name=self.name))
        if unknown := blender.members and votes.keys() - {*blender.members, *blender.offered}:
            warnings.warn(
                f"{self.name} was not fitted on {sorted(unknown)}, and ignores their votes",
                stacklevel=2,
            )
        words.require_within_limit()
        write_tree(words, blender.blend(ballot))
        for doc in words.docs:
            mark_blended(doc)


def _config_beside(file: PathLike) -> dict[str, Any] | None:
    """Format 1 has the component's settings only in its pipeline's config."""
    folder = Path(file).parent
    config = folder.parent / "config.cfg"
    if not (Path(file).is_file() and config.is_file()):
        return None
    return load_config(config, interpolate=True)["components"].get(folder.name)


def read_ballot(words: Words, members: tuple[str, ...]) -> Ballot:
    return _ballot(words, load_votes(words, members), with_words=True)


def _ballot(words: Words, votes: dict[str, Vote], with_words: bool) -> Ballot:
    if not with_words:
        return Ballot(words.lengths, votes)
    tags = read_column(words, Column.UPOS)
    return Ballot(words.lengths, votes, tags if set(tags) != {"_"} else None, words.forms)
