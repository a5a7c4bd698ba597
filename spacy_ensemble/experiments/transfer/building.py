"""Chooses a strategy by cross-validation on the sample, and saves an ordinary pipeline."""

import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, get_args

import numpy as np

from spacy_ensemble.blending.candidates import Truth
from spacy_ensemble.blending.fitting import attachment_scores
from spacy_ensemble.blending.votes import Ballot, Vote
from spacy_ensemble.errors import InputError
from spacy_ensemble.experiments.training.assembly import install_members
from spacy_ensemble.experiments.training.jobs import build_pipeline, predict_members
from spacy_ensemble.experiments.training.presets import ANY_LANGUAGE, restricted, usable_language
from spacy_ensemble.experiments.training.text_components import learn_text_components
from spacy_ensemble.experiments.training.vectors import with_vectors
from spacy_ensemble.experiments.training.workshop import (
    TrainingOptions,
    Workshop,
    save_pipeline,
    working_folder,
)
from spacy_ensemble.experiments.transfer.similarity import Wals
from spacy_ensemble.experiments.transfer.sources import read_sources, universal
from spacy_ensemble.experiments.transfer.strategies import (
    MONOLINGUAL,
    SOURCE,
    Plan,
    Strategies,
    Strategy,
    blend,
    blender_of,
    source_las,
)
from spacy_ensemble.files import PathLike
from spacy_ensemble.pipeline.docs.docbins import read_treebank
from spacy_ensemble.pipeline.examples.corpus import TrainingData
from spacy_ensemble.treebank import NO_HEAD, Column, Sentence
from spacy_ensemble.treebank.folders import language_code
from spacy_ensemble.treebank.partitions import assign_folds

logger = logging.getLogger(__name__)

_TAGGER = "tagger"
_TRANSFORMER = "frozen_transformer"
_FOLDS = 4
_NEED_NO_TREES = ("rz15", "agic17")


@dataclass(frozen=True)
class Target:
    sample: PathLike | None = None  # trees
    tagged: PathLike | None = None  # text with UPOS; any trees in it are not used
    with_tagger: bool = False  # trained on both files; else the input must bring its tags
    language: str | None = None


@dataclass(frozen=True)
class SourceLibrary:
    folders: Sequence[PathLike]
    wals: PathLike | None = None
    cache: PathLike | None = None  # where trained sources are kept; default: the user's cache
    transformer: str | None = None


@dataclass(frozen=True)
class TransferResult:
    choice: str
    members: dict[str, dict[str, Any]]  # similarity, LAS on the sample and weight
    strategies: dict[str, dict[str, float]]  # cross-validated


def transfer(
    library: SourceLibrary,
    target: Target,
    output: PathLike,
    strategy: Strategy | None = None,
    options: TrainingOptions | None = None,
) -> TransferResult:
    """Without a `strategy`, the one that is expected to do best."""
    options = options or TrainingOptions("transfer")
    trees, tagged = _read_target(target)
    language = target.language or language_code(target.sample or target.tagged or "")
    if not language:
        raise InputError(
            "the file name does not tell the language, which must not be a source; give --lang"
        )
    if len(trees) < 2 and strategy not in (None, *_NEED_NO_TREES):
        raise InputError(f"the strategy {strategy} needs a --sample of at least two trees")
    with working_folder(
        output, [target.sample, target.tagged, *library.folders], options
    ) as folder:
        workshop, strategies = open_library(library, language, options, folder)
        tagger = _train_tagger(workshop, [*trees, *tagged]) if target.with_tagger else None
        sample = with_vectors(workshop.nlp, trees)
        votes = strategies.source_votes(sample) if trees else None
        expected = {}
        if strategy is None and len(trees) > 2:
            as_in_use = _with_predicted_tags(workshop, sample, tagged) if tagger else sample
            expected = _cross_validate(strategies, sample, as_in_use, tagged)
        choice = strategy or _choose(expected, sample.words)
        (plan,) = strategies.trained([strategies.plan(choice, sample, votes, tagged)])
        nlp = _assemble(workshop, plan, tagger, usable_language(language))
        learn_text_components(nlp, [*trees, *tagged], [])
        save_pipeline(nlp, output, "transfer", None)
    columns: dict[str, Sequence[Any]] = {
        "kl_pos": strategies.divergences([*trees, *tagged]),
        "wals_distance": strategies.distances,
        "sample_las": [None] * len(strategies.names)
        if votes is None
        else source_las(votes, Vote.from_sentences(trees)).tolist(),
    }
    members = {
        name: {key: values[row] for key, values in columns.items()}
        for row, name in enumerate(strategies.names)
    }
    total = sum(voter.weight for voter in plan.values())
    for name in dict.fromkeys([*members, *plan]):
        members.setdefault(name, {})["weight"] = plan[name].weight / total if name in plan else 0.0
    return TransferResult(
        choice, dict(sorted(members.items(), key=lambda row: -row[1]["weight"])), expected
    )


def open_library(
    library: SourceLibrary, language: str, options: TrainingOptions, folder: Path
) -> tuple[Workshop, Strategies]:
    """Trains the sources that the cache lacks."""
    sources = read_sources(library.folders, language)
    wals = Wals(library.wals) if library.wals else None
    overrides = dict(options.overrides)
    if library.transformer:
        overrides["nlp.pipeline"] = [_TRANSFORMER, _TAGGER, SOURCE, MONOLINGUAL, "ensemble_blender"]
        overrides[f"components.{_TRANSFORMER}"] = {
            "factory": _TRANSFORMER,
            "model": library.transformer,
        }
        for kind in (SOURCE, MONOLINGUAL):
            overrides[f"components.{kind}.model.tok2vec.vectors"] = "tensor"
            overrides[f"components.{kind}.model.tok2vec.vector_width"] = 128
    workshop = Workshop(
        ANY_LANGUAGE, replace(options, overrides=overrides, stack_on="gold"), folder
    )
    cache = library.cache or Path(
        os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "spacy-ensemble"
    )
    config = workshop.trainer.config.copy()
    config["training"]["max_epochs"] = min(
        config["training"]["max_epochs"], config["transfer"]["source_epochs"]
    )
    keeper = replace(workshop.trainer, config=config, folder=Path(cache))
    return workshop, Strategies(workshop.nlp, workshop.trainer, keeper, sources, wals, language)


def _read_target(target: Target) -> tuple[list[Sentence], list[Sentence]]:
    """The trees, and the sentences with tags alone."""
    if not (target.sample or target.tagged):
        raise InputError("give a --sample of trees, or --tagged text, in the target language")
    sample, tagged = (
        read_treebank(path, partial=True) if path else [] for path in (target.sample, target.tagged)
    )
    for sentence in (*sample, *tagged):
        if set(sentence[Column.UPOS]) == {"_"}:
            raise InputError(
                f"{sentence.where()}: transfer needs UPOS tags, and this sentence has none"
            )
    trees = [sentence for sentence in sample if NO_HEAD not in sentence.heads]
    return universal(trees), _without_trees(tagged + [s for s in sample if NO_HEAD in s.heads])


def _without_trees(sentences: Sequence[Sentence]) -> list[Sentence]:
    copies = universal(sentences)
    for sentence in copies:
        sentence.set_tree([NO_HEAD] * len(sentence), ["_"] * len(sentence))
    return copies


def _train_tagger(workshop: Workshop, sentences: Sequence[Sentence]) -> bytes:
    return workshop.trainer.train(TrainingData(_without_trees(sentences)), [_TAGGER])[_TAGGER]


def _with_predicted_tags(
    workshop: Workshop, sample: TrainingData, tagged: list[Sentence]
) -> TrainingData:
    """The sample as tagged by taggers that did not see it."""
    bare = _without_trees(sample.sentences)
    if tagged:
        nlp = build_pipeline(restricted(workshop.trainer.config, [_TAGGER]))
        install_members(nlp, {_TAGGER: _train_tagger(workshop, tagged)})
        predicted = predict_members(nlp, TrainingData(bare))
    else:
        predicted = workshop.trainer.jackknife(
            TrainingData(bare), [_TAGGER], assign_folds(len(bare), min(_FOLDS, len(bare)))
        )
    return replace(sample, sentences=predicted[_TAGGER])


def _cross_validate(
    strategies: Strategies, sample: TrainingData, as_in_use: TrainingData, tagged: list[Sentence]
) -> dict[str, dict[str, float]]:
    folds = np.array(assign_folds(len(sample.sentences), min(_FOLDS, len(sample.sentences))))
    votes = strategies.source_votes(sample)
    votes_in_use = votes if as_in_use is sample else strategies.source_votes(as_in_use)
    trials = [
        (name, folds == fold) for name in get_args(Strategy) for fold in range(folds.max() + 1)
    ]
    logger.info("Cross-validating on %d trees", len(folds))
    plans = strategies.trained(
        [
            strategies.plan(name, sample.select(~held), votes.select(~held), tagged)
            for name, held in trials
        ]
    )
    truths: dict[str, list[Truth]] = {}
    for (name, held), plan in zip(trials, plans, strict=True):
        ballot: Ballot = strategies.ballot(plan, as_in_use.select(held), votes_in_use.select(held))
        gold = Vote.from_sentences(sample.select(held).sentences)
        truths.setdefault(name, []).append(Truth.of_tree(gold, blend(plan, ballot)))
    return {name: attachment_scores(own) for name, own in truths.items()}


def _choose(expected: dict[str, dict[str, float]], words: int) -> Strategy:
    """`combined` is never far behind on held-out sources, so a rival needs two standard errors."""
    if not expected:
        return "rz15"
    best: Any = max(expected, key=lambda name: expected[name]["las"])
    return (
        best
        if expected[best]["las"] - expected["combined"]["las"] > 100 / words**0.5
        else "combined"
    )


def _assemble(workshop: Workshop, plan: Plan, tagger: bytes | None, language: str) -> Any:
    config = workshop.trainer.config.copy()
    config["nlp"]["lang"] = language
    components = config["components"]
    components |= {name: components[voter.kind] for name, voter in plan.items()}
    before = [_TRANSFORMER] * (_TRANSFORMER in components) + [_TAGGER] * (tagger is not None)
    nlp: Any = build_pipeline(restricted(config, [*before, *plan, "ensemble_blender"]))
    models: dict[str, Any] = {name: voter.model for name, voter in plan.items()}
    install_members(nlp, models | ({_TAGGER: tagger} if tagger else {}))
    nlp.get_pipe("ensemble_blender").blender = blender_of(plan)
    return nlp
