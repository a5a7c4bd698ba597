"""One training run of one member, or of several that share an encoder."""

import hashlib
import json
import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from importlib.metadata import version
from itertools import chain, islice, repeat
from typing import Any

import numpy as np
import torch
from spacy.language import Language
from spacy.util import fix_random_seed, load_model_from_config, registry
from thinc.api import Config
from tqdm import tqdm

from spacy_ensemble.errors import InputError
from spacy_ensemble.experiments.training.presets import MEMBERS, PARSERS, components_of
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
_NOT_MEMBER_DATA = ["vocab"]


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
            json.dumps([version("spacy-ensemble"), self.config], sort_keys=True).encode()
        )
        for data in filter(None, (self.data, self.held_out)):
            digest.update(f"{len(data.sentences)} sentences".encode())
            for sentence in chain(data.sentences, *data.predictions.values()):
                digest.update(sentence.to_conllu().encode())
            if data.teacher is not None:
                digest.update(data.teacher.heads.tobytes() + data.teacher.probs.tobytes())
        for weights in self.start_from.values():
            digest.update(weights)
        return digest.hexdigest()[:16]


def run_job(_: Any, job: Job) -> tuple[str, bytes]:
    started = time.process_time()
    config = _with_schedule(job.config, job.data.words)
    fix_random_seed(config["training"]["seed"])
    nlp = build_pipeline(config)
    for name, weights in job.start_from.items():
        nlp.get_pipe(name).from_bytes(weights, exclude=_NOT_MEMBER_DATA)
    _fit(nlp, job)
    if job.held_out is None:
        results = {name: pipe.to_bytes(exclude=_NOT_MEMBER_DATA) for name, pipe in nlp.pipeline}
    else:
        parses = predict_members(nlp, job.held_out)
        results = {
            name: "".join(map(Sentence.to_conllu, own)).encode() for name, own in parses.items()
        }
    arrays = {name: np.frombuffer(result, np.uint8) for name, result in results.items()}
    return job.key, pack({"cpu_seconds": time.process_time() - started}, arrays)


def build_pipeline(config: Config) -> Language:
    try:
        return load_model_from_config(config, auto_fill=True)
    except InputError:
        raise
    except (ValueError, ImportError) as error:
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


def _with_schedule(config: Config, words: int) -> Config:
    """The learning rate falls to 0 at `max_steps`, so that must be where the epochs end."""
    config = config.copy()
    training = config["training"]
    batcher = training["batcher"]
    if "words" in batcher and training.get("max_epochs", 0) > 0:
        batcher["words"] = max(1, min(batcher["words"], words // _MIN_STEPS_PER_EPOCH))
        steps = training["max_epochs"] * math.ceil(words / batcher["words"])
        training["max_steps"] = min(steps, training.get("max_steps") or steps)
    return config


def _fit(nlp: Language, job: Job) -> None:
    examples = job.data.examples(nlp.vocab)
    settings = nlp.config.interpolate()["training"]
    parts = registry.resolve({key: settings[key] for key in ("optimizer", "batcher")})
    optimizer = parts["optimizer"]
    nlp.initialize(lambda: examples, sgd=optimizer)
    batches: Iterator = chain.from_iterable(map(parts["batcher"], repeat(examples)))
    steps = settings["max_steps"]
    torch.set_flush_denormal(True)  # tiny gradients would slow the arithmetic down severalfold
    try:
        for batch in tqdm(
            islice(batches, steps),
            job.title,
            steps,
            leave=False,
            position=worker_slot(),
            disable=None,
        ):
            nlp.update(batch, drop=settings["dropout"], sgd=optimizer)
            optimizer.step_schedules()
    finally:
        torch.set_flush_denormal(False)
