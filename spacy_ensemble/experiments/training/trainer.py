"""Trains a config's members side by side, stacked ones on jackknifed predictions."""

import logging
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from thinc.api import Config

from spacy_ensemble.errors import InputError
from spacy_ensemble.experiments.training.jobs import Job, run_job
from spacy_ensemble.experiments.training.options import StackOn
from spacy_ensemble.experiments.training.presets import (
    MEMBERS,
    components_of,
    features_of,
    restricted,
    tagger_before,
    training_groups,
)
from spacy_ensemble.experiments.workers import Workers
from spacy_ensemble.files import replacing, unpack
from spacy_ensemble.pipeline.examples.corpus import SUPERTAGS, TAGS, TrainingData
from spacy_ensemble.treebank import Sentence
from spacy_ensemble.treebank.annotations import SUPERTAG_KEY
from spacy_ensemble.treebank.conll import sentences_in
from spacy_ensemble.treebank.partitions import assign_folds
from spacy_ensemble.treebank.supertags import supertags

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Trainer:
    config: Config
    folder: Path  # finished jobs are kept here, and never run again
    workers: Workers = Workers()
    stack_on: StackOn = "jackknife"
    stacking_folds: int = 5
    start_from: dict[str, bytes] = field(default_factory=dict)
    vectors_from: str = ""  # the fingerprint of the transformer, if the data has its vectors

    def train(self, data: TrainingData, members: Sequence[str] | None = None) -> dict[str, bytes]:
        """Each trained component's bytes."""
        results = run_jobs(self.jobs(data, members), self.folder, self.workers)
        return {name: weights for result in results for name, weights in result.items()}

    def jobs(self, data: TrainingData, members: Sequence[str] | None = None) -> list[Job]:
        groups = training_groups(self.config, members or components_of(self.config, MEMBERS))
        return [self._job(group, self.with_features(data, group)) for group in groups]

    def jackknife(
        self, data: TrainingData, members: Sequence[str], folds: Sequence[int]
    ) -> dict[str, list[Sentence]]:
        """Every sentence as parsed by members that were trained on the other folds."""
        assignment = np.array(folds)
        jobs = []
        for group in training_groups(self.config, members):
            whole = self.with_features(data, group)
            for fold in range(assignment.max() + 1):
                job = self._job(group, whole.select(assignment != fold))
                title = f"{job.title}, fold {fold + 1}"
                jobs.append(replace(job, title=title, held_out=whole.select(assignment == fold)))
        by_fold: dict[str, list[Iterator[Sentence]]] = {}
        for result in run_jobs(jobs, self.folder, self.workers):
            for name, text in result.items():
                by_fold.setdefault(name, []).append(_sentences(text, name))
        return {name: [next(by_fold[name][fold]) for fold in folds] for name in members}

    def _job(self, group: tuple[str, ...], data: TrainingData) -> Job:
        config = restricted(self.config.interpolate(), group)
        # The schedule keeps its link to `max_steps`, which the job fits to its data.
        config["training"] = self.config.copy()["training"]
        config.is_interpolated = False
        # Vectors are too large to hash into the job's key; what made them stands in for them.
        config["vectors"] = {"source": self.vectors_from}
        # Members with the same settings must not come out the same.
        seed = self.config.interpolate()["training"].get("seed", 0)
        config["training"]["seed"] = zlib.crc32(f"{seed} {group}".encode()) >> 1
        start_from = {name: self.start_from[name] for name in group if name in self.start_from}
        return Job(" + ".join(group), config, data, start_from=start_from)

    def with_features(self, data: TrainingData, group: Sequence[str]) -> TrainingData:
        """The data with the predictions that the group's members read."""
        predictions = dict(data.predictions)
        for name in group:
            for feature in features_of(self.config, name):
                member = feature.partition(":")[2]
                key = member or (SUPERTAGS if feature == "supertag" else TAGS)
                if key in predictions:
                    continue
                source = member or tagger_before(self.config, name, key == SUPERTAGS)
                pipeline = self.config["nlp"]["pipeline"]
                if source is None and key == TAGS:
                    predictions[key] = data.sentences  # it is given tags when it runs, too
                elif source and source in pipeline[: pipeline.index(name)]:
                    predictions[key] = self._level_zero(data, source)
                else:
                    raise InputError(f"{name} reads {feature}, but no earlier member gives that")
        return replace(data, predictions=predictions)

    def _level_zero(self, data: TrainingData, member: str) -> Sequence[Sentence]:
        if self.stack_on == "gold":
            return with_gold_supertags(data.sentences)
        if self.stack_on == "self":
            (job,) = self.jobs(data, [member])
            (result,) = run_jobs([replace(job, held_out=job.data)], self.folder, self.workers)
            return list(_sentences(result[member], member))
        folds = assign_folds(len(data.sentences), min(self.stacking_folds, len(data.sentences)))
        return self.jackknife(data, [member], folds)[member]


def is_finished(job: Job, folder: Path) -> bool:
    return _result_file(folder, job.key).exists()


def run_jobs(
    jobs: Sequence[Job], folder: Path, workers: Workers, *, quiet: bool = False
) -> list[dict[str, bytes]]:
    """Each job's result, from `folder` if an earlier run left it there."""
    level = logging.DEBUG if quiet else logging.INFO
    waiting = {job.key: job for job in jobs if not is_finished(job, folder)}
    if waiting:
        kept = len({job.key for job in jobs}) - len(waiting)
        logger.log(level, "Training runs to do: %d; already finished: %d", len(waiting), kept)
    for key, result in workers.map(run_job, waiting.values(), in_order=False):
        with replacing(_result_file(folder, key)) as draft:
            draft.write_bytes(result)
        seconds = unpack(result, key)[0]["cpu_seconds"]
        logger.log(level, "Trained %s in %.0f CPU-seconds", waiting[key].title, seconds)
    files = (_result_file(folder, job.key) for job in jobs)
    results = (unpack(file.read_bytes(), file)[1] for file in files)
    return [{name: array.tobytes() for name, array in result.items()} for result in results]


def _result_file(folder: Path, key: str) -> Path:
    return folder / f"{key}.safetensors"


def with_gold_supertags(sentences: Sequence[Sentence]) -> list[Sentence]:
    copies = [sentence.copy() for sentence in sentences]
    for sentence in copies:
        sentence.set_misc(SUPERTAG_KEY, supertags(sentence.heads, sentence.labels))
    return copies


def _sentences(text: bytes, name: str) -> Iterator[Sentence]:
    return sentences_in(text.decode(), name)
