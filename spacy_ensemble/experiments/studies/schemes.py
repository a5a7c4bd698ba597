"""Trains a parser in each annotation scheme: Tables 1 to 3 of Pretkalniņa and Rituma (2014)."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from spacy_ensemble.evaluation.attachment import match_sentences
from spacy_ensemble.experiments.studies.designs import parser
from spacy_ensemble.experiments.studies.running import Setup, Variant, trainer_for
from spacy_ensemble.experiments.training.assembly import install_members
from spacy_ensemble.experiments.training.jobs import build_pipeline, predict_members
from spacy_ensemble.experiments.training.trainer import run_jobs
from spacy_ensemble.pipeline.examples.corpus import TrainingData
from spacy_ensemble.schemes import CONSTRUCTIONS, construction_words, rewrite_sentences
from spacy_ensemble.treebank import Sentence

Tables = dict[str, dict[str, dict[str, float]]]
_PARSER = "transition"


def compare_schemes(names: Sequence[str], setup: Setup) -> Tables:
    """A table for each set of words, with a row of means over the seeds for each scheme."""
    word_sets = _word_sets(setup.test)
    variant = Variant({_PARSER: parser(_PARSER)})
    trainers = [trainer_for(variant, seed, setup) for seed in range(setup.seeds)]
    jobs = [
        replace(
            trainer.jobs(TrainingData(list(rewrite_sentences(name, setup.train))))[0], title=name
        )
        for name in names
        for trainer in trainers
    ]
    results = iter(run_jobs(jobs, setup.folder, setup.workers))
    nlp = build_pipeline(trainers[0].config)
    tables: Tables = {title: {name: {} for name in names} for title in word_sets}
    for name in names:
        gold = list(rewrite_sentences(name, setup.test))
        for _ in trainers:
            install_members(nlp, next(results))
            parses = predict_members(nlp, TrainingData(gold))[_PARSER]
            in_ud = list(rewrite_sentences(name, parses, inverse=True))
            for ending, matches in (
                ("", match_sentences(gold, parses)),
                ("_in_ud", match_sentences(setup.test, in_ud)),
            ):
                for title, kept in word_sets.items():
                    row = tables[title][name]
                    for key, right in (
                        ("uas", matches.head),
                        ("las", matches.labelled),
                        ("la", matches.label),
                    ):
                        row[key + ending] = row.get(key + ending, 0) + 100 * float(
                            right[kept].mean()
                        ) / len(trainers)
    return tables


def _word_sets(gold: Sequence[Sentence]) -> dict[str, np.ndarray]:
    found = [construction_words(sentence.heads, sentence.labels) for sentence in gold]
    masks = {"all words": np.ones(sum(map(len, gold)), bool)}
    for role in ("members", "dependents"):
        for construction in CONSTRUCTIONS:
            masks[f"{construction} {role}"] = np.concatenate(
                [getattr(words[construction], role) for words in found]
            )
    return {f"{title} ({mask.sum():,})": mask for title, mask in masks.items() if mask.any()}
