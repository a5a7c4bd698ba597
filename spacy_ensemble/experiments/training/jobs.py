"""One training run of one member, or of several that share an encoder."""

import hashlib
import json
import math
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice, repeat
from typing import Any

import numpy as np
import torch
from spacy.language import DEFAULT_CONFIG, Language
from spacy.util import fix_random_seed, load_model_from_config, registry
from thinc.api import Config
from tqdm import tqdm

from spacy_ensemble.errors import InputError
from spacy_ensemble.experiments.training.adaptation import slow_down
from spacy_ensemble.experiments.training.fingerprints import code_fingerprint
from spacy_ensemble.experiments.training.presets import (
    MEMBERS,
    PARSERS,
    components_of,
    tuned_transformers,
)
from spacy_ensemble.experiments.workers import worker_slot
from spacy_ensemble.files import pack
from spacy_ensemble.pipeline.docs.conll import sentences_of
from spacy_ensemble.pipeline.docs.keys import SUPERTAG
from spacy_ensemble.pipeline.docs.votes import load_votes
from spacy_ensemble.pipeline.docs.words import Words
from spacy_ensemble.pipeline.examples.corpus import TrainingData
from spacy_ensemble.treebank import NO_HEAD, Column, Sentence
from spacy_ensemble.treebank.annotations import SUPERTAG_KEY

_MIN_STEPS_PER_EPOCH = 10  # tiny treebanks get smaller batches instead of fewer steps
NOT_TRAINED = ["vocab", "frozen"]  # the parts of a component that a job leaves out


@dataclass(frozen=True)
class Job:
    """Its result is each component's bytes or, given `held_out`, its parse of those."""

    title: str
    config: Config
    data: TrainingData
    held_out: TrainingData | None = None
    start_from: dict[str, bytes] = field(default_factory=dict)

    @cached_property
    def key(self) -> str:
        """The same for the same work, so that a finished job is not run again."""
        digest = hashlib.sha256(
            json.dumps([code_fingerprint(), self.config], sort_keys=True).encode()
        )
        for data in filter(None, (self.data, self.held_out)):
            digest.update(f"{len(data.sentences)} sentences".encode())
            for sentence in chain(data.sentences, *data.predictions.values()):
                digest.update(sentence.to_conllu().encode())
        for weights in self.start_from.values():
            digest.update(weights)
        return digest.hexdigest()[:16]


def run_job(_: Any, job: Job) -> tuple[str, bytes]:
    started = time.process_time()
    config = with_schedule(job.config, words=job.data.words, sentences=len(job.data.sentences))
    fix_random_seed(config["training"]["seed"])
    nlp = build_pipeline(config)
    for name, weights in job.start_from.items():
        nlp.get_pipe(name).from_bytes(weights, exclude=NOT_TRAINED)
    _fit(nlp, job)
    if job.held_out is None:
        results = {name: pipe.to_bytes(exclude=NOT_TRAINED) for name, pipe in nlp.pipeline}
    else:
        parses = predict_members(nlp, job.held_out)
        results = {
            name: "".join(map(Sentence.to_conllu, parse)).encode() for name, parse in parses.items()
        }
    arrays = {name: np.frombuffer(result, np.uint8) for name, result in results.items()}
    return job.key, pack({"cpu_seconds": time.process_time() - started}, arrays)


def build_pipeline(config: Config) -> Language:
    try:
        return load_model_from_config(config, auto_fill=True)
    except InputError:
        raise
    except (ValueError, TypeError, ImportError) as error:
        raise InputError(
            f"the config does not work: {' '.join(str(error).split())[:400]}"
        ) from None


def predict_members(nlp: Language, data: TrainingData) -> dict[str, list[Sentence]]:
    """Each member's own tree and tags, on copies of the sentences that hold nothing gold."""
    docs = list(data.inputs(nlp.vocab).docs)
    members, parsers = components_of(nlp.config, MEMBERS), components_of(nlp.config, PARSERS)
    found = {}
    for name, pipe in nlp.pipeline:
        if name in members and not pipe.features:
            pipe.set_tags = True
        docs = list(pipe.pipe(docs))
        if name in members:
            words = Words(docs)
            parses = sentences_of(
                words, load_votes(words, (name,))[name] if name in parsers else None
            )
            supertags = iter(words.get_extension(SUPERTAG))
            found[name] = list(map(_overlaid, data.sentences, parses))
            for sentence in found[name] if name not in parsers else ():
                sentence.set_tree(repeat(NO_HEAD, len(sentence)), repeat("_", len(sentence)))
                sentence.set_misc(SUPERTAG_KEY, islice(supertags, len(sentence)))
    return found


def _overlaid(gold: Sentence, parse: Sentence) -> Sentence:
    sentence = gold.copy()
    sentence.drop_enhanced()
    for column in (
        Column.LEMMA,
        Column.UPOS,
        Column.XPOS,
        Column.FEATS,
        Column.HEAD,
        Column.DEPREL,
    ):
        sentence[column] = parse[column]
    return sentence


def with_schedule(config: Config, *, words: int, sentences: int) -> Config:
    """The learning rate falls to 0 at `max_steps`, so that must be where the epochs end."""
    config = config.copy()
    training = config["training"]
    for key in ("max_epochs", "max_steps"):
        value = training.setdefault(key, DEFAULT_CONFIG["training"][key])
        if type(value) is not int:
            raise InputError(f"training.{key} is {value!r}, not a whole number")
    if max(training["max_epochs"], training["max_steps"]) <= 0:
        raise InputError("neither training.max_epochs nor training.max_steps is above 0")
    batcher = training.get("batcher", {})
    if "words" in batcher and training["max_epochs"] > 0:
        batcher["words"] = max(1, min(batcher["words"], words // _MIN_STEPS_PER_EPOCH))
        _end_with_epochs(training, min(sentences, math.ceil(words / batcher["words"])))
    return config


def steps_with_progress(batches: Iterable, title: str, steps: int) -> Iterator:
    torch.set_flush_denormal(True)  # tiny gradients would slow the arithmetic down severalfold
    try:
        yield from tqdm(
            islice(batches, steps), title, steps, leave=False, position=worker_slot(), disable=None
        )
    finally:
        torch.set_flush_denormal(False)


def resolved(config: Config, name: str) -> Any:
    """A fresh optimizer or batcher."""
    try:
        return registry.resolve({name: config.interpolate()["training"][name]})[name]
    except (ValueError, TypeError) as error:
        raise InputError(f"training.{name}: {' '.join(str(error).split())[:400]}") from None


def _end_with_epochs(training: dict[str, Any], steps_per_epoch: int) -> None:
    steps = training["max_epochs"] * steps_per_epoch
    training["max_steps"] = (
        min(steps, training["max_steps"]) if training["max_steps"] > 0 else steps
    )


def _tuned_share(config: Config) -> float:
    share = config.interpolate().get("tuning", {}).get("share", 1)
    if not isinstance(share, int | float) or not 0 < share <= 1:
        raise InputError(f"tuning.share is {share!r}; it must be above 0, and 1 at most")
    return share


def _fit(nlp: Language, job: Job) -> None:
    examples = job.data.examples(nlp.vocab)
    training = nlp.config["training"]
    if "words" not in training["batcher"] and training["max_epochs"] > 0:
        _end_with_epochs(training, sum(1 for _ in resolved(nlp.config, "batcher")(examples)))
    optimizer, batcher = resolved(nlp.config, "optimizer"), resolved(nlp.config, "batcher")
    nlp.initialize(lambda: examples, sgd=optimizer)
    if "adaptation" in nlp.config:
        slow_down(nlp, job.data.words)
    batches = chain.from_iterable(map(batcher, repeat(examples)))
    dropout = nlp.config.interpolate()["training"]["dropout"]
    steps, transformers = training["max_steps"], tuned_transformers(nlp.config)
    # Until then the members read the vectors that were computed ahead, which costs little.
    tuning_starts = (1 - _tuned_share(nlp.config)) * steps
    for step, batch in enumerate(steps_with_progress(batches, job.title, steps)):
        resting = transformers if step + 1 <= tuning_starts else []
        nlp.update(batch, drop=dropout, sgd=optimizer, exclude=resting)
        optimizer.step_schedules()
