"""Each parser learns again, with the raw sentences that the other parsers agree on."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from spacy_ensemble.blending.votes import Vote, label_union
from spacy_ensemble.errors import InputError
from spacy_ensemble.experiments.parsing.chunks import InputFormat
from spacy_ensemble.experiments.training.assembly import collect_votes
from spacy_ensemble.experiments.training.corpus import Corpus
from spacy_ensemble.experiments.training.presets import PARSERS, components_of, training_groups
from spacy_ensemble.experiments.training.raw_text import read_raw_text
from spacy_ensemble.experiments.training.trainer import run_jobs
from spacy_ensemble.experiments.training.workshop import Workshop
from spacy_ensemble.files import PathLike
from spacy_ensemble.pipeline.docs.conll import sentences_of

logger = logging.getLogger(__name__)


def tri_train(
    workshop: Workshop, corpus: Corpus, raw: Sequence[PathLike], raw_format: InputFormat
) -> dict[str, bytes]:
    """Each member's bytes."""
    nlp, trainer = workshop.nlp, workshop.trainer
    parsers = components_of(trainer.config, PARSERS)
    if len(parsers) < 3 or any(
        len(group) > 1 for group in training_groups(trainer.config, parsers)
    ):
        raise InputError(
            "learning from --raw needs three or more parsers with encoders of their own"
        )
    treebank = workshop.prepare(corpus.train)
    members = trainer.train(treebank)
    workshop.assemble(replace(corpus, dev=[]), members)
    unannotated = workshop.prepare(read_raw_text(nlp, raw, raw_format))
    if not unannotated.sentences:
        raise InputError(f"{raw[0]}: no text to learn from")
    with nlp.memory_zone():  # keeps the text's words out of the saved vocabulary
        words, ballot = collect_votes(nlp, unannotated)
        names = label_union(ballot.votes.values())
        votes = {parser: ballot.votes[parser].relabelled(names) for parser in parsers}
        jobs = []
        for parser in parsers:
            first, *rest = (vote for other, vote in votes.items() if other != parser)
            agreed = _agreed_sentences(first, rest, words.lengths)
            logger.info("%s gets %d sentences that the others agree on", parser, agreed.sum())
            extra = replace(unannotated, sentences=sentences_of(words, first)).select(agreed)
            jobs += trainer.jobs(treebank.followed_by(extra), [parser])
    for result in run_jobs(jobs, trainer.folder, trainer.workers):
        members |= result
    return members


def _agreed_sentences(first: Vote, rest: Sequence[Vote], lengths: np.ndarray) -> np.ndarray:
    same = [
        (vote.heads[:, 0] == first.heads[:, 0]) & (vote.labels[:, 0] == first.labels[:, 0])
        for vote in rest
    ]
    return np.logical_and.reduceat(np.all(same, axis=0), lengths.cumsum() - lengths)
