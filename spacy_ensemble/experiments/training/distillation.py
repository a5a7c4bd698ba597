"""Teaches one small parser a teacher's probabilities, on the treebank and on raw text."""

import gc
import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.training import minibatch_by_words
from thinc.api import Config

from spacy_ensemble.blending.fitting import Fit
from spacy_ensemble.blending.votes import Vote
from spacy_ensemble.errors import InputError
from spacy_ensemble.experiments.credits import Credit, text_credit
from spacy_ensemble.experiments.parsing.chunks import InputFormat
from spacy_ensemble.experiments.training.cards import describe_teacher
from spacy_ensemble.experiments.training.corpus import Corpus
from spacy_ensemble.experiments.training.labelled import LabelledText
from spacy_ensemble.experiments.training.presets import MEMBERS, components_of
from spacy_ensemble.experiments.training.raw_text import raw_chunks
from spacy_ensemble.experiments.training.student import Lessons, require_student, train_student
from spacy_ensemble.experiments.training.teaching import Teacher
from spacy_ensemble.experiments.training.workshop import Workshop
from spacy_ensemble.files import PathLike
from spacy_ensemble.numbering import numbered
from spacy_ensemble.outputs import Output
from spacy_ensemble.pipeline.components.lemmatizer import TreebankLemmatizer
from spacy_ensemble.pipeline.docs.attributes import TAG_COLUMNS
from spacy_ensemble.treebank import NO_HEAD, Sentence
from spacy_ensemble.treebank.sentence import column_of

logger = logging.getLogger(__name__)

_GOLD_SHARE = 0.7  # of a treebank word's target; the teacher has the rest
_WORDS_AT_ONCE = 8000


@dataclass(frozen=True)
class RawText:
    paths: Sequence[PathLike]
    input_format: InputFormat
    labelled: Path  # the teacher's work is kept here


@dataclass(frozen=True)
class Labels:
    """All that a student needs of its teacher, so that the teacher's memory can go."""

    treebank: list[Path]
    raw: list[Path]
    teacher: str  # for the card
    credits: list[Credit]


def label(student: Workshop, teacher: Language | None, corpus: Corpus, raw: RawText) -> Labels:
    """Without a `teacher`, the preset that the student's config names is trained to be one."""
    for member in _members(student):
        require_student(member)
    nlp = _train_teacher(student, corpus) if teacher is None else teacher
    prepared, workers = Teacher.prepare(nlp, corpus.train), student.options.workers
    chunks = minibatch_by_words(corpus.train, _WORDS_AT_ONCE)
    of_treebank, of_raw = prepared.label(chunks, raw.labelled, workers, "the treebank"), []
    if raw.paths:
        chunks = raw_chunks(raw.paths, raw.input_format)
        of_raw = prepared.label(chunks, raw.labelled, workers, "the raw text")
        logger.info("The labelled text stays in %s, for further students", raw.labelled)
    credits = [text_credit(Path(path)) for path in raw.paths]
    return Labels(of_treebank, of_raw, describe_teacher(nlp), credits)


def teach(student: Workshop, labels: Labels, corpus: Corpus, output: Output) -> Fit | None:
    gc.collect()  # a pipeline, here the teacher, refers to itself
    treebank = _with_gold(LabelledText.concatenate(_read(labels.treebank)), corpus.train)
    lessons = Lessons(LabelledText.concatenate([treebank, *_read(labels.raw)]), len(corpus.train))
    config = _with_steps_for(len(lessons.text), student)
    for member in _members(student):
        train_student(member, config, lessons, student.trainer.folder)
    raw = lessons.text.tagged_forms(first_word=len(treebank))
    del lessons
    fit = student.assemble(corpus, {})
    for _, pipe in student.nlp.components:
        if isinstance(pipe, TreebankLemmatizer):
            pipe.learn_base_forms(raw)
    student.save(output, corpus, credits=labels.credits, teacher=labels.teacher)
    return fit


def teacher_workshop(student: Workshop) -> Workshop:
    """For the preset that the student's config names, with the student's `training` settings."""
    options = student.options
    schedule = {k: v for k, v in options.overrides.items() if k.startswith("training.")}
    preset = student.trainer.config["student"]["teacher"]
    options = replace(options, preset=preset, overrides=schedule)
    return Workshop(student.nlp.lang, options, student.trainer.folder)


def _with_steps_for(words: int, student: Workshop) -> Config:
    """A long schedule learns a short text by heart. Steps that were asked for stay."""
    config = student.trainer.config.copy()
    full_size = config.get("student", {}).get("full_size", 0)
    if type(full_size) is not int:
        raise InputError(f"student.full_size is {full_size!r}, not a whole number")
    steps = config["training"].get("max_steps")
    if words < full_size and steps and "training.max_steps" not in student.options.overrides:
        config["training"]["max_steps"] = math.ceil(steps * math.sqrt(words / full_size))
    return config


def _members(student: Workshop) -> list[Any]:
    return [student.nlp.get_pipe(name) for name in components_of(student.trainer.config, MEMBERS)]


def _read(files: Sequence[Path]) -> list[LabelledText]:
    return [LabelledText.from_bytes(file.read_bytes(), file) for file in files]


def _train_teacher(student: Workshop, corpus: Corpus) -> Language:
    school = teacher_workshop(student)
    school.assemble(corpus, school.trainer.train(school.prepare(corpus.train)))
    school.nlp.meta["name"] = school.name
    return school.nlp


def _with_gold(labelled: LabelledText, treebank: Sequence[Sentence]) -> LabelledText:
    """Gold tags, and the gold arc before the teacher's. An open head is the teacher's alone."""
    both = Vote.concatenate([Vote.from_sentences(treebank), labelled.arcs])
    gold, teacher = both[: len(labelled)], both[len(labelled) :]
    is_known = gold.heads[:, :1] != NO_HEAD
    teacher_share = np.where(is_known, 1 - _GOLD_SHARE, 1)
    arcs = Vote(
        heads=np.hstack([gold.heads[:, :1], teacher.heads]),
        labels=np.hstack([gold.labels[:, :1], teacher.labels]),
        probs=np.hstack([_GOLD_SHARE * is_known, teacher_share * teacher.probs], dtype=np.float32),
        label_names=both.label_names,
    )
    cells = zip(*(column_of(treebank, column) for column in TAG_COLUMNS), strict=True)
    tags, tag_ids = numbered(list(map("\t".join, cells)), np.int32)
    return replace(labelled, arcs=arcs, tags=tags, tag_ids=tag_ids)
