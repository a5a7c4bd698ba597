"""Trains a member on a teacher's labels, straight from their arrays, so millions of words fit."""

import hashlib
import logging
import math
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from spacy.util import fix_random_seed
from thinc.api import Config

from spacy_ensemble.errors import InputError
from spacy_ensemble.experiments.training.fingerprints import code_fingerprint
from spacy_ensemble.experiments.training.jobs import resolved, steps_with_progress, with_schedule
from spacy_ensemble.experiments.training.labelled import LabelledText
from spacy_ensemble.files import replacing
from spacy_ensemble.models.inputs import Inputs, Inventory, Targets
from spacy_ensemble.models.word_features import WordTypes
from spacy_ensemble.pipeline.adapters.shim import one_thread
from spacy_ensemble.pipeline.examples.corpus import noisy_length_batches
from spacy_ensemble.pipeline.examples.gold import NO_TAG
from spacy_ensemble.treebank import NO_HEAD, ROOT_LABEL
from spacy_ensemble.treebank.supertags import supertags_in

logger = logging.getLogger(__name__)

_TREEBANK_WEIGHT = 2  # it counts so many times in an epoch
_LAST_PART, _TREEBANK_IN_LAST_PART = 0.1, 0.6  # so that the student ends on gold conventions
_STEPS_PER_CHECKPOINT = 1000


@dataclass(frozen=True)
class Lessons:
    text: LabelledText
    treebank_sentences: int  # they come first

    def digest(self) -> bytes:
        return hashlib.sha256(self.text.to_bytes()).digest()


def require_student(member: Any) -> None:
    if not member.reads_words_alone:
        raise InputError(
            f"{member.name} reads tags, votes or vectors, and a student has only the words"
        )


def train_student(member: Any, config: Config, lessons: Lessons, folder: Path) -> None:
    """`folder` keeps a checkpoint, from which a killed run goes on to the same result."""
    if "words" not in config["training"]["batcher"]:
        raise InputError("a student needs the batcher spacy_ensemble.batch_by_length.v1")
    config = with_schedule(config, words=len(lessons.text), sentences=len(lessons.text.lengths))
    training = config.interpolate()["training"]
    seed = zlib.crc32(f"{training.get('seed', 0)} {member.name}".encode()) >> 1
    fix_random_seed(seed)
    inventory, targets = _targets(member, lessons.text)
    member.start_on(_inputs(lessons.text), inventory, lessons.text.vector_sums)
    optimizer = resolved(config, "optimizer")
    work = repr([code_fingerprint(), member.name, config["components"], training]).encode()
    checkpoint = folder / f"{hashlib.sha256(work + lessons.digest()).hexdigest()[:16]}.checkpoint"
    shim, done = member.model.shims[0], 0
    if checkpoint.exists():
        state = torch.load(checkpoint, weights_only=True)
        done = state.pop("steps")
        shim.resume(state)
        logger.info("Resuming %s after %d steps", member.name, done)
        for _ in range(done):
            optimizer.step_schedules()
    steps = training["max_steps"]
    batches = _batches(lessons, training["batcher"]["words"], steps, np.random.default_rng(seed))
    for step, sentences in enumerate(
        steps_with_progress(islice(batches, done, None), member.name, steps - done), done
    ):
        if step % _STEPS_PER_CHECKPOINT == 0:
            if step > done:
                with replacing(checkpoint) as draft:
                    torch.save({"steps": step, **shim.snapshot()}, draft)
            fix_random_seed(seed + step)
        words = lessons.text.words_of(sentences)
        batch = Targets(targets.arcs[words], targets.tags[words], targets.supertags[words])
        with one_thread():
            shim.in_mode(training=True).learn(_inputs(lessons.text, sentences), batch)
        shim.finish_update(optimizer)
        optimizer.step_schedules()
    shim.round_tables()


def _inputs(text: LabelledText, sentences: np.ndarray | None = None) -> Inputs:
    if sentences is None:
        return Inputs(text.lengths, WordTypes(text.forms), text.form_ids)
    used, type_ids = np.unique(text.form_ids[text.words_of(sentences)], return_inverse=True)
    forms = [text.forms[form] for form in used.tolist()]
    return Inputs(text.lengths[sentences], WordTypes(forms), type_ids)


def _targets(member: Any, text: LabelledText) -> tuple[Inventory, Targets]:
    arcs = text.arcs
    used = np.unique(arcs.labels[arcs.heads != NO_HEAD]).tolist()
    labels = tuple(sorted({ROOT_LABEL, *(arcs.label_names[label] for label in used)}))
    tags, tag_places = _classes(text.tags, NO_TAG)
    supertags: tuple[str, ...] = ()
    supertag_ids = np.full(len(text), -1)
    if model := member.supertag_model:
        found = supertags_in(arcs.tree_heads, arcs.tree_labels, text.lengths.tolist(), model)
        supertags, supertag_ids = _classes(found, "")
    unused = tuple(name for name in arcs.label_names if name not in labels)
    arcs = arcs.relabelled(labels + unused)
    return Inventory(labels, tags, supertags), Targets(arcs, tag_places[text.tag_ids], supertag_ids)


def _classes(values: list[str], missing: str) -> tuple[tuple[str, ...], np.ndarray]:
    names = tuple(sorted(set(values) - {missing}))
    place = {name: number for number, name in enumerate(names)}
    return names, np.array([place.get(value, -1) for value in values], np.int64)


def _batches(
    lessons: Lessons, size: int, steps: int, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    lengths, cut = lessons.text.lengths, lessons.treebank_sentences

    def endless(start: int, end: int) -> Iterator[np.ndarray]:
        while True:
            for batch in noisy_length_batches(lengths[start:end], size, rng):
                yield batch + start

    treebank, raw = endless(0, cut), endless(cut, len(lengths))
    gold_words = _TREEBANK_WEIGHT * lengths[:cut].sum()
    usual_share = gold_words / (gold_words + lengths[cut:].sum())
    for step in range(steps):
        is_late = step >= math.ceil((1 - _LAST_PART) * steps)
        share = max(usual_share, _TREEBANK_IN_LAST_PART * is_late)
        yield next(treebank if rng.random() < share else raw)
