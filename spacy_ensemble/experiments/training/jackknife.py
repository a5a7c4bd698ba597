"""A parsebank: every member's parse of every sentence, from models that never saw it."""

import hashlib
import json
import shutil
import statistics
from collections.abc import Sequence
from itertools import compress
from pathlib import Path

from spacy_ensemble.errors import InputError
from spacy_ensemble.evaluation.attachment import score_sentences
from spacy_ensemble.experiments.training.corpus import read_training_trees
from spacy_ensemble.experiments.training.options import (
    Settings,
    TrainingOptions,
    config_overrides,
)
from spacy_ensemble.experiments.training.presets import MEMBERS, PARSERS, components_of, language_of
from spacy_ensemble.experiments.training.workshop import Workshop
from spacy_ensemble.experiments.workers import choose_workers
from spacy_ensemble.files import PathLike, write_json
from spacy_ensemble.outputs import claim
from spacy_ensemble.treebank import Sentence, write_sentences
from spacy_ensemble.treebank.partitions import Partition, assign_folds

SCORES_FILE = "scores.json"

Scores = dict[str, dict[str, float]]


def jackknife(
    treebank: PathLike,
    output: PathLike,
    *,
    member: Sequence[str] | None = None,
    folds: int = 5,
    partition: Partition = "round-robin",
    preset: PathLike = "ensemble",
    lang: str | None = None,
    epochs: int | None = None,
    seed: int | None = None,
    settings: Settings = None,
    jobs: int | None = None,
    ray: str | None = None,
    gpu_id: int = -1,
    force: bool = False,
) -> Scores:
    """Write `PARSER.conllu` and `tags/SUPERTAGGER.conllu`, and return the folds' mean scores.

    In an earlier parsebank of the same sentences, the other members' files stay.
    """
    options = TrainingOptions(
        preset=preset,
        lang=lang,
        overrides=config_overrides(settings, epochs=epochs, seed=seed),
        workers=choose_workers(jobs=jobs, ray=ray, gpu_id=gpu_id),
    )
    gold = read_training_trees(treebank, partial=False)
    words = hashlib.sha256(repr([sentence.forms for sentence in gold]).encode()).hexdigest()[:8]
    kind = f"parsebank of these sentences ({words})"
    with claim(output, kind, inputs=[treebank, preset], force=force, folder=True) as place:
        workshop = Workshop(language_of(treebank), options, place.workspace)
        config = workshop.trainer.config
        known = components_of(config, MEMBERS)
        if unknown := set(member or ()) - set(known):
            raise InputError(
                f"{preset} has no member {min(unknown)!r}; choose from {', '.join(known)}"
            )
        seed = config.interpolate()["training"].get("seed", 0)
        assignment = assign_folds(len(gold), folds, partition, seed)
        parses = workshop.trainer.jackknife(workshop.prepare(gold), member or known, assignment)
        with place.draft() as draft:
            earlier = _carry_over(Path(output), draft) if place.holds_same_kind() else {}
            scores = {}
            for name, sentences in parses.items():
                is_parser = name in components_of(config, PARSERS)
                write_sentences(sentences, draft / ("" if is_parser else "tags") / f"{name}.conllu")
                keys = ("uas", "las") * is_parser + ("upos",)
                scores[name] = _mean_scores(gold, sentences, assignment, keys)
            write_json(earlier | scores, draft / SCORES_FILE)
    return scores


def _carry_over(parsebank: Path, draft: Path) -> Scores:
    shutil.copytree(parsebank, draft)
    try:
        return dict(json.loads((draft / SCORES_FILE).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def _mean_scores(
    gold: list[Sentence], parses: list[Sentence], assignment: list[int], keys: Sequence[str]
) -> dict[str, float]:
    by_fold = []
    for fold in set(assignment):
        is_in = [number == fold for number in assignment]
        by_fold.append(
            score_sentences(*(list(compress(side, is_in)) for side in (gold, parses)))[0]
        )
    scores: dict[str, float] = {}
    for key in keys:
        values = [of_fold[key] for of_fold in by_fold]
        scores |= {key: statistics.mean(values), f"{key}_deviation": statistics.stdev(values)}
    return scores
