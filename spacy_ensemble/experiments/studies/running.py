"""Trains and scores the variants of a study, from several seeds."""

import operator
import statistics
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from scipy.stats import ranksums

from spacy_ensemble.blending.blender import Blender
from spacy_ensemble.blending.candidates import Truth
from spacy_ensemble.blending.fitting import attachment_scores
from spacy_ensemble.blending.votes import Vote
from spacy_ensemble.experiments.training.assembly import collect_votes, install_members
from spacy_ensemble.experiments.training.jobs import build_pipeline
from spacy_ensemble.experiments.training.options import StackOn
from spacy_ensemble.experiments.training.presets import load_preset, restricted
from spacy_ensemble.experiments.training.trainer import Trainer, run_jobs
from spacy_ensemble.experiments.workers import Workers
from spacy_ensemble.pipeline.docs.keys import SUPERTAG
from spacy_ensemble.pipeline.examples.corpus import TrainingData
from spacy_ensemble.treebank import Sentence
from spacy_ensemble.treebank.supertags import supertags_in

_SEEDS_FOR_A_TEST = 6


@dataclass(frozen=True)
class Variant:
    components: dict[str, dict[str, Any]]  # config blocks, in pipeline order
    voters: Sequence[str] = ()  # blended with equal votes; default: the last component alone
    baseline: str | None = None  # the variant that it is tested against
    stack_on: StackOn = "jackknife"  # "gold" feeds gold trees when scoring, too
    # Settings of the last model that need no training of their own.
    when_parsing: dict[str, Any] = field(default_factory=dict)
    in_detail: bool = False  # with supertag accuracy and speed


@dataclass(frozen=True)
class Setup:
    train: Sequence[Sentence]
    test: Sequence[Sentence]
    folder: Path  # trained members are shared between variants, studies and runs
    seeds: int = 1
    overrides: dict[str, Any] = field(default_factory=dict)
    workers: Workers = Workers()


Run = dict[str, float]  # one seed's figures


def run_variants(variants: dict[str, Variant], setup: Setup) -> dict[str, list[Run]]:
    trainers = {
        (name, seed): trainer_for(variant, seed, setup)
        for name, variant in variants.items()
        for seed in range(setup.seeds)
    }
    jobs = {key: trainer.jobs(TrainingData(setup.train)) for key, trainer in trainers.items()}
    results = iter(
        run_jobs([job for of_run in jobs.values() for job in of_run], setup.folder, setup.workers)
    )
    runs: dict[str, list[Run]] = {name: [] for name in variants}
    for (name, seed), of_run in jobs.items():
        members = {member: weights for _ in of_run for member, weights in next(results).items()}
        runs[name].append(_score(variants[name], trainers[name, seed], members, setup.test))
    return runs


def summarise(
    variants: dict[str, Variant], runs: dict[str, list[Run]]
) -> Iterator[tuple[str, dict[str, float]]]:
    """Means and deviations; with six seeds, Wilcoxon's rank-sum test against the baseline."""
    for name, of_seeds in runs.items():
        row = {key: statistics.mean(run[key] for run in of_seeds) for key in of_seeds[0]}
        las = [run["las"] for run in of_seeds if "las" in run]
        if len(las) > 1:
            row["deviation"] = statistics.stdev(las)
        if baseline := [run["las"] for run in runs.get(variants[name].baseline or "", ())]:
            row["gain"] = row["las"] - statistics.mean(baseline)
            if len(las) >= _SEEDS_FOR_A_TEST:
                row["p_value"] = float(ranksums(las, baseline).pvalue)
        yield name, row


def trainer_for(variant: Variant, seed: int, setup: Setup) -> Trainer:
    layout = {"components": variant.components, "nlp.pipeline": list(variant.components)}
    first_seed = setup.overrides.get("training.seed", 0)
    config = load_preset(
        "ensemble", layout | setup.overrides | {"training.seed": first_seed + seed}
    )
    return Trainer(config, setup.folder, setup.workers, variant.stack_on)


def _score(
    variant: Variant, trainer: Trainer, members: dict[str, bytes], test: Sequence[Sentence]
) -> Run:
    names, data = list(variant.components), TrainingData(test)
    if variant.stack_on == "gold":
        names = names[-1:]
        data = trainer.with_features(data, names)
    config = restricted(trainer.config, names)
    config["components"][names[-1]].get("model", {}).update(variant.when_parsing)
    nlp = build_pipeline(config)
    install_members(nlp, {name: members[name] for name in names})
    words, ballot = collect_votes(nlp, data)
    voters = variant.voters or names[-1:]
    tree = Blender().blend(ballot.among(voters)) if len(voters) > 1 else ballot.votes[voters[0]]
    gold, run = Vote.from_sentences(test), {}
    if tree.names_heads:
        run = attachment_scores([Truth.of_tree(gold, tree)])
    if variant.in_detail:
        found = _supertags(tree, test) if tree.names_heads else words.get_extension(SUPERTAG)
        run["supertags"] = 100 * statistics.fmean(map(operator.eq, found, _supertags(gold, test)))
        docs = data.inputs(nlp.vocab).docs
        started = time.process_time()
        list(nlp.pipe(docs))
        run["words_per_second"] = round(data.words / (time.process_time() - started), -2)
    return run


def _supertags(tree: Vote, sentences: Sequence[Sentence]) -> list[str]:
    return supertags_in(tree.tree_heads, tree.tree_labels, map(len, sentences))
