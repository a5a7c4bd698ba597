"""Each parser learns again, with the raw sentences that the other parsers agree on."""

import logging
from collections.abc import Sequence

import numpy as np

from spacy_ensemble.blending.fitting import Fit
from spacy_ensemble.blending.votes import label_union
from spacy_ensemble.errors import InputError
from spacy_ensemble.experiments.parsing.chunks import InputFormat
from spacy_ensemble.experiments.training.assembly import collect_votes
from spacy_ensemble.experiments.training.presets import PARSERS, components_of, training_groups
from spacy_ensemble.experiments.training.raw_text import read_raw_text
from spacy_ensemble.experiments.training.trainer import run_jobs
from spacy_ensemble.experiments.training.workshop import (
    Corpus,
    TrainingOptions,
    Workshop,
    working_folder,
)
from spacy_ensemble.files import PathLike
from spacy_ensemble.pipeline.docs.conll import sentences_of
from spacy_ensemble.pipeline.examples.corpus import TrainingData

logger = logging.getLogger(__name__)


def tri_train(
    files: Sequence[PathLike],
    dev: PathLike | None,
    output: PathLike,
    raw: PathLike,
    raw_format: InputFormat = "auto",
    options: TrainingOptions | None = None,
) -> Fit | None:
    options = options or TrainingOptions()
    with working_folder(output, [*files, dev, raw, options.start_from], options) as folder:
        corpus = Corpus.read(files, dev, options)
        workshop = Workshop(corpus.lang, options, folder)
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
        workshop.assemble(corpus, members)
        unannotated = workshop.prepare(read_raw_text(nlp, raw, raw_format))
        words, ballot = collect_votes(nlp, unannotated)
        names = label_union(ballot.votes.values())
        jobs = []
        for parser in parsers:
            first, *rest = (
                ballot.votes[other].relabelled(names) for other in parsers if other != parser
            )
            same = np.all(
                [
                    (v.heads[:, 0] == first.heads[:, 0]) & (v.labels[:, 0] == first.labels[:, 0])
                    for v in rest
                ],
                axis=0,
            )
            agreed = np.logical_and.reduceat(same, words.lengths.cumsum() - words.lengths)
            extra = TrainingData(sentences_of(words, first), tensor=unannotated.tensor).select(
                agreed
            )
            logger.info("%s gets %d sentences that the others agree on", parser, agreed.sum())
            tensor = (
                None if treebank.tensor is None else np.concatenate([treebank.tensor, extra.tensor])
            )
            jobs += trainer.jobs(
                TrainingData([*corpus.train, *extra.sentences], tensor=tensor), [parser]
            )
        for result in run_jobs(jobs, folder, options.workers):
            members |= result
        fit = workshop.assemble(corpus, members)
        workshop.save(output, fit)
    return fit
