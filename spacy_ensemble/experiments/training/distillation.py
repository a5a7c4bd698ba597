"""Teaches one small parser an ensemble's probabilities, on the treebank and on raw text."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from spacy.language import Language
from spacy.util import minibatch
from tqdm import tqdm

from spacy_ensemble.blending.blender import Blender
from spacy_ensemble.blending.fitting import Fit
from spacy_ensemble.blending.votes import Vote
from spacy_ensemble.errors import InputError
from spacy_ensemble.experiments.parsing.chunks import InputFormat
from spacy_ensemble.experiments.training.assembly import collect_votes
from spacy_ensemble.experiments.training.presets import component
from spacy_ensemble.experiments.training.raw_text import read_raw_text
from spacy_ensemble.experiments.training.vectors import with_vectors
from spacy_ensemble.experiments.training.workshop import (
    Corpus,
    TrainingOptions,
    Workshop,
    working_folder,
)
from spacy_ensemble.files import PathLike
from spacy_ensemble.pipeline.docs.conll import sentences_of
from spacy_ensemble.pipeline.examples.corpus import TrainingData
from spacy_ensemble.pipeline.loading import load
from spacy_ensemble.treebank import NO_HEAD, Sentence

logger = logging.getLogger(__name__)

_GOLD_SHARE = 0.7  # of a treebank word's target; the teacher has the rest
_SENTENCES_AT_ONCE = 500


def distill(
    teacher: PathLike | None,
    files: Sequence[PathLike],
    dev: PathLike | None,
    output: PathLike,
    raw: PathLike | None = None,
    raw_format: InputFormat = "auto",
    options: TrainingOptions | None = None,
) -> Fit | None:
    """Without a `teacher`, the `ensemble` preset is trained first to be one."""
    options = options or TrainingOptions("fast")
    with working_folder(output, [teacher, *files, dev, raw], options) as folder:
        corpus = Corpus.read(files, dev, options)
        student = Workshop(corpus.lang, options, folder)
        if teacher is None:
            schedule = {
                key: value
                for key, value in options.overrides.items()
                if key.startswith("training.")
            }
            school = Workshop(
                corpus.lang, replace(options, preset="ensemble", overrides=schedule), folder
            )
            school.assemble(corpus, school.trainer.train(TrainingData(corpus.train)))
            nlp = school.nlp
        else:
            nlp = load(teacher)
        unannotated = read_raw_text(nlp, raw, raw_format) if raw else []
        logger.info("The teacher is parsing %d sentences", len(corpus.train) + len(unannotated))
        gold = _mixed(Vote.from_sentences(corpus.train), teach(nlp, corpus.train)[1])
        data = TrainingData(corpus.train, teacher=gold)
        if unannotated:
            parsed, probabilities = teach(nlp, unannotated)
            data = TrainingData(
                corpus.train + parsed, teacher=Vote.concatenate([gold, probabilities])
            )
        fit = student.assemble(corpus, student.trainer.train(data))
        student.save(output, fit)
    return fit


def teach(nlp: Language, sentences: Sequence[Sentence]) -> tuple[list[Sentence], Vote]:
    """The teacher's tags and trees, and its probabilities of each word's likeliest arcs."""
    pipe = component(nlp, "ensemble_blender")
    blender = pipe.blender if pipe else Blender()
    parsed, votes = [], []
    for batch in minibatch(
        tqdm(sentences, "teacher", disable=None, leave=False), _SENTENCES_AT_ONCE
    ):
        words, ballot = collect_votes(nlp, with_vectors(nlp, batch))
        if not any(vote.names_heads for vote in ballot.votes.values()):
            raise InputError("the teacher casts no votes; wrap it in a `pipeline_parser` component")
        votes.append(blender.distribution(ballot))
        parsed += sentences_of(words, votes[-1])
    return parsed, Vote.concatenate(votes)


def _mixed(gold: Vote, teacher: Vote) -> Vote:
    """The gold arc comes first, then the teacher's. An open gold head stays open."""
    both = Vote.concatenate([gold, teacher])
    gold, teacher = both[: len(gold)], both[len(gold) :]
    is_known = gold.heads[:, :1] != NO_HEAD
    return Vote(
        np.hstack([gold.heads[:, :1], teacher.heads]),
        np.hstack([gold.labels[:, :1], teacher.labels]),
        np.hstack(
            [_GOLD_SHARE * is_known, np.where(is_known, 1 - _GOLD_SHARE, 1) * teacher.probs],
            dtype=np.float32,
        ),
        both.label_names,
    )
