"""Chooses a weighting and a decoder by cross-validation, and calibrates the result."""

import logging
import math
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass

import numpy as np

from spacy_ensemble.blending.blender import Blender
from spacy_ensemble.blending.candidates import Candidates, Truth
from spacy_ensemble.blending.confidence import Calibration
from spacy_ensemble.blending.election import Outcome, elect
from spacy_ensemble.blending.label_sets import require_one_scheme
from spacy_ensemble.blending.votes import Ballot, Vote
from spacy_ensemble.blending.weightings import GivenWeights, Weighting, make_weighting
from spacy_ensemble.errors import InputError
from spacy_ensemble.evaluation.significance import sentence_gaps
from spacy_ensemble.treebank.partitions import assign_folds

logger = logging.getLogger(__name__)

# In order of preference: a later one must win by `_MARGIN`, since it is slower or less steady.
DEFAULT_WEIGHTINGS = ("count", "sum", "loglinear", "label", "pos", "average", "mixture")
DEFAULT_DECODERS = ("cle", "eisner", "attardi")
_MARGIN = 0.05
_FOLDS = 5
_MOST_COMPARED = 50_000  # words; more would rarely change the choice


@dataclass(frozen=True)
class Fit:
    blender: Blender
    choice: str  # a key of `blends`, or of `members` when no blend beats the best one
    members: dict[str, dict[str, float]]
    blends: dict[str, dict[str, float]]  # cross-validated


@dataclass(frozen=True)
class _Fold:
    fitted_on: Candidates
    fitted_gold: Vote
    held_out: Candidates
    held_out_gold: Vote


def attachment_scores(truths: Sequence[Truth]) -> dict[str, float]:
    return {
        "uas": 100 * float(np.concatenate([truth.head for truth in truths]).mean()),
        "las": 100 * float(np.concatenate([truth.labelled for truth in truths]).mean()),
    }


def fit_blender(
    ballot: Ballot,
    gold: Vote,
    weightings: Sequence[str] | None = None,
    decoders: Sequence[str] | None = None,
    caution: float = 2.0,
) -> Fit:
    """The best blend, being the luckiest of many, must beat the best member by `caution` standard
    errors, or that member is kept. One weighting, asked for by name, is kept regardless."""
    if len(ballot.lengths) < 2:
        raise InputError("fitting needs at least two gold sentences")
    require_one_scheme(ballot)
    if not weightings:
        weightings = [name for name in DEFAULT_WEIGHTINGS if name != "pos" or ballot.tags]
    sample, sample_gold = _thinned(ballot, gold)
    folds = _make_folds(sample, sample_gold)
    members = {
        name: attachment_scores([Truth.of_tree(sample_gold, vote)])
        for name, vote in sample.votes.items()
        if vote.names_heads
    }
    blends: dict[str, dict[str, float]] = {}
    best_las = -np.inf
    for spec in weightings:
        weighting = make_weighting(spec)
        scores = _held_out_scores(weighting, folds)
        for decoder in decoders or DEFAULT_DECODERS:
            outcomes, truths = _decode_folds(weighting, decoder, folds, scores)
            figures = blends[f"{spec} + {decoder}"] = attachment_scores(truths)
            if figures["las"] > best_las + _MARGIN:
                best_las = figures["las"]
                best = f"{spec} + {decoder}", weighting, decoder, outcomes, truths
    choice, weighting, decoder, outcomes, truths = best
    best_member = max(members, key=lambda name: members[name]["las"])
    needed = caution * _standard_error(folds, truths, best_member)
    if len(weightings) > 1 and best_las - members[best_member]["las"] <= needed:
        choice, decoder = best_member, "cle"
        weighting = GivenWeights(weights=[float(name == choice) for name in ballot.votes])
        outcomes, truths = _decode_folds(
            weighting, decoder, folds, _held_out_scores(weighting, folds)
        )
    weighting.fit(Candidates.of(ballot), gold)
    calibration = Calibration.fit(
        [(fold.held_out, outcome) for fold, outcome in zip(folds, outcomes, strict=True)],
        np.concatenate([truth.fully_labelled for truth in truths]),
    )
    return Fit(
        Blender(weighting, decoder, tuple(ballot.votes), calibration), choice, members, blends
    )


def _standard_error(folds: list[_Fold], truths: list[Truth], member: str) -> float:
    """Of the difference in LAS between a blend and a member, with sentences as the units."""
    gaps = []
    for fold, truth in zip(folds, truths, strict=True):
        ballot = fold.held_out.ballot
        own = Truth.of_tree(fold.held_out_gold, ballot.votes[member]).labelled
        gaps.append(sentence_gaps(truth.labelled, own, ballot.lengths))
    words = sum(len(truth.labelled) for truth in truths)
    return 100 * float(np.linalg.norm(np.concatenate(gaps))) / words


def _thinned(ballot: Ballot, gold: Vote) -> tuple[Ballot, Vote]:
    if (step := math.ceil(len(gold) / _MOST_COMPARED)) == 1:
        return ballot, gold
    logger.info("Comparing blends on one sentence in %d; the chosen one learns from all", step)
    kept = np.arange(len(ballot.lengths)) % step == 0
    return ballot.select(kept), gold[kept.repeat(ballot.lengths)]


def _make_folds(ballot: Ballot, gold: Vote) -> list[_Fold]:
    count = min(_FOLDS, len(ballot.lengths))
    assignment = np.array(assign_folds(len(ballot.lengths), count))

    def part(sentences: np.ndarray) -> tuple[Candidates, Vote]:
        return Candidates.of(ballot.select(sentences)), gold[sentences.repeat(ballot.lengths)]

    return [_Fold(*part(assignment != fold), *part(assignment == fold)) for fold in range(count)]


def _held_out_scores(weighting: Weighting, folds: list[_Fold]) -> list[np.ndarray]:
    scores = []
    for fold in folds:
        fitted = deepcopy(weighting)
        fitted.fit(fold.fitted_on, fold.fitted_gold)
        scores.append(fitted.score(fold.held_out))
    return scores


def _decode_folds(
    weighting: Weighting, decoder: str, folds: list[_Fold], scores: list[np.ndarray]
) -> tuple[list[Outcome], list[Truth]]:
    outcomes = [
        elect(fold.held_out, own, weighting.labels_add_up, decoder)
        for fold, own in zip(folds, scores, strict=True)
    ]
    pairs = zip(folds, outcomes, strict=True)
    return outcomes, [Truth.of_tree(fold.held_out_gold, outcome.tree) for fold, outcome in pairs]
