"""`transfer`: picks members and weights for a target language, and saves an ordinary pipeline."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, get_args

from spacy_ensemble.blending.confidence import Calibration
from spacy_ensemble.blending.votes import Ballot, Vote
from spacy_ensemble.errors import InputError
from spacy_ensemble.experiments.credits import treebank_credit
from spacy_ensemble.experiments.training.assembly import install_members
from spacy_ensemble.experiments.training.cards import PIPELINE, save_pipeline
from spacy_ensemble.experiments.training.corpus import paths_in
from spacy_ensemble.experiments.training.jobs import build_pipeline, predict_members
from spacy_ensemble.experiments.training.options import (
    Settings,
    TrainingOptions,
    config_overrides,
)
from spacy_ensemble.experiments.training.presets import restricted, usable_language
from spacy_ensemble.experiments.training.text_components import learn_text_components
from spacy_ensemble.experiments.training.vectors import with_vectors
from spacy_ensemble.experiments.training.workshop import Workshop
from spacy_ensemble.experiments.transfer.library import TAGGER, TRANSFORMER, open_library
from spacy_ensemble.experiments.transfer.similarity import plain_code
from spacy_ensemble.experiments.transfer.sources import target_language, universal
from spacy_ensemble.experiments.transfer.strategies import (
    Plan,
    Strategies,
    Strategy,
    blender_of,
    source_las,
)
from spacy_ensemble.experiments.transfer.validation import (
    FEWEST_TREES,
    choose,
    cross_validate,
    folds_of,
)
from spacy_ensemble.experiments.workers import choose_workers
from spacy_ensemble.files import PathLike, as_paths
from spacy_ensemble.outputs import claim
from spacy_ensemble.pipeline.docs.docbins import read_treebank
from spacy_ensemble.pipeline.examples.corpus import TrainingData
from spacy_ensemble.treebank import NO_HEAD, Column, Sentence, Source

logger = logging.getLogger(__name__)

_NEED_NO_TREES = ("rz15", "agic17")


@dataclass(frozen=True)
class TransferResult:
    choice: str
    members: dict[str, dict[str, Any]]  # similarity, LAS on the sample and weight
    strategies: dict[str, dict[str, float]]  # cross-validated


def transfer(
    source: PathLike | Iterable[PathLike],
    output: PathLike,
    *,
    sample: Source | None = None,
    tagged: Source | None = None,
    tagger: bool = False,
    strategy: Strategy | None = None,
    lang: str | None = None,
    wals: PathLike | None = None,
    cache: PathLike | None = None,
    transformer: str | None = None,
    seed: int | None = None,
    settings: Settings = None,
    jobs: int | None = None,
    force: bool = False,
) -> TransferResult:
    """Build a parser for a language with few trees or none, and save it in the folder `output`.

    source: other languages' treebank folders, or folders that hold them.
    sample: a few trees in the target language, as files or `conllu` TokenLists.
    tagged: target text with UPOS tags; any trees in it are not used.
    tagger: train a tagger on both, so that the pipeline's input needs no tags.
    strategy: `combined`, `tuned`, `tgtlas`, `rz15`, `agic17` or `mono`; by default, the one that
        is expected to do best.
    lang: the target's language code; by default from the sample's name.
    wals: the folder of WALS's CLDF tables.
    cache: where trained sources are kept; by default, the user's cache.
    transformer: a multilingual transformer for all members.
    seed, settings: change the config; `settings` maps dotted names to values (`--set`).
    jobs: the number of processes.
    force: replace an output that was edited or is something else.
    """
    folders, target_files = as_paths(source), paths_in(sample, tagged)
    gold, untreed = _read_target(sample, tagged)
    language, trees = target_language(lang, target_files), universal(gold)
    names = _strategies_to_try(strategy, len(trees))
    options = TrainingOptions(
        preset="transfer",
        overrides=config_overrides(settings, seed=seed),
        workers=choose_workers(jobs=jobs),
    )
    inputs = [*target_files, *folders, wals, cache]
    with claim(output, PIPELINE, inputs=inputs, force=force, folder=True) as place:
        workshop, strategies = open_library(
            folders,
            language,
            options,
            place.workspace,
            wals=wals,
            cache=cache,
            transformer=transformer,
        )
        tagger_model = _train_tagger(workshop, [*trees, *untreed]) if tagger else None
        data = with_vectors(workshop.nlp, trees)
        votes = strategies.source_votes(data) if trees else None
        trials = {}
        if names:
            as_in_use = _with_predicted_tags(workshop, data, untreed) if tagger else data
            trials = cross_validate(strategies, names, gold, data, as_in_use, untreed)
        else:
            logger.info("Too few trees to calibrate on: confidence is only a share of the vote")
        expected = {name: trial.scores() for name, trial in trials.items()}
        choice = strategy or choose(expected, data.words)
        (plan,) = strategies.trained([strategies.plan(choice, data, votes, untreed)])
        calibration = trials[choice].calibration() if trials else None
        nlp = _assemble(workshop, plan, calibration, tagger_model, language)
        learn_text_components(nlp, [*trees, *untreed], [])
        files = [*target_files, *(strategies.files[n] for n in plan if n in strategies.files)]
        scored_on = {
            "set": "the sample, cross-validated",
            "input": "gold words" if tagger else "gold words and tags",
            "sentences_scored": len(trees),
        }
        save_pipeline(
            nlp,
            place,
            name="transfer",
            credits=list(map(treebank_credit, files)),
            scores=[scored_on | expected[choice]] if expected else [],
        )
    return TransferResult(choice, _members(strategies, plan, trees, untreed, votes), expected)


def _strategies_to_try(strategy: Strategy | None, trees: int) -> Sequence[Strategy]:
    if strategy not in (None, *get_args(Strategy)):
        raise InputError(f"strategy is {strategy!r}; choose from {', '.join(get_args(Strategy))}")
    if trees < 2 and strategy not in (None, *_NEED_NO_TREES):
        raise InputError(f"the strategy {strategy} needs a --sample of at least two trees")
    if trees < FEWEST_TREES:
        return ()
    return get_args(Strategy) if strategy is None else [strategy]


def _read_target(
    sample: Source | None, tagged: Source | None
) -> tuple[list[Sentence], list[Sentence]]:
    """The trees, and the sentences with tags alone."""
    if sample is None and tagged is None:
        raise InputError("give a --sample of trees, or --tagged text, in the target language")
    annotated, text = (
        [] if source is None else read_treebank(source, partial=True) for source in (sample, tagged)
    )
    for sentence in (*annotated, *text):
        if set(sentence[Column.UPOS]) == {"_"}:
            raise InputError(
                f"{sentence.where()}: transfer needs UPOS tags, and this sentence has none"
            )
    trees = [sentence for sentence in annotated if NO_HEAD not in sentence.heads]
    return trees, _without_trees(text + [s for s in annotated if NO_HEAD in s.heads])


def _without_trees(sentences: Sequence[Sentence]) -> list[Sentence]:
    copies = universal(sentences)
    for sentence in copies:
        sentence.set_tree([NO_HEAD] * len(sentence), ["_"] * len(sentence))
    return copies


def _train_tagger(workshop: Workshop, sentences: Sequence[Sentence]) -> bytes:
    return workshop.trainer.train(TrainingData(_without_trees(sentences)), [TAGGER])[TAGGER]


def _with_predicted_tags(
    workshop: Workshop, sample: TrainingData, tagged: list[Sentence]
) -> TrainingData:
    """The sample as tagged by taggers that did not see it."""
    bare = _without_trees(sample.sentences)
    if tagged:
        nlp = build_pipeline(restricted(workshop.trainer.config, [TAGGER]))
        install_members(nlp, {TAGGER: _train_tagger(workshop, tagged)})
        predicted = predict_members(nlp, TrainingData(bare))
    else:
        predicted = workshop.trainer.jackknife(TrainingData(bare), [TAGGER], folds_of(len(bare)))
    return replace(sample, sentences=predicted[TAGGER])


def _assemble(
    workshop: Workshop,
    plan: Plan,
    calibration: Calibration | None,
    tagger: bytes | None,
    language: str,
) -> Any:
    config = workshop.trainer.config.copy()
    config["nlp"]["lang"] = usable_language(plain_code(language))
    components = config["components"]
    components |= {name: components[voter.kind] for name, voter in plan.items()}
    before = [TRANSFORMER] * (TRANSFORMER in components) + [TAGGER] * (tagger is not None)
    nlp: Any = build_pipeline(restricted(config, [*before, *plan, "ensemble_blender"]))
    models: dict[str, Any] = {name: voter.model for name, voter in plan.items()}
    install_members(nlp, models | ({TAGGER: tagger} if tagger else {}))
    nlp.get_pipe("ensemble_blender").blender = replace(blender_of(plan), calibration=calibration)
    return nlp


def _members(
    strategies: Strategies,
    plan: Plan,
    trees: list[Sentence],
    tagged: list[Sentence],
    votes: Ballot | None,
) -> dict[str, dict[str, Any]]:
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
    shares = blender_of(plan).weighting.shares(list(plan))
    for name in dict.fromkeys([*members, *plan]):
        members.setdefault(name, {})["weight"] = shares.get(name, 0.0)
    return dict(sorted(members.items(), key=lambda row: -row[1]["weight"]))
