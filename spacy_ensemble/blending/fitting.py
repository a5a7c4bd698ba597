"""Chooses a weighting and a decoder by cross-validation, and calibrates the result."""

import logging
import math
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from spacy_ensemble.blending.blender import Blender
from spacy_ensemble.blending.candidates import Candidates, Truth
from spacy_ensemble.blending.confidence import Calibration
from spacy_ensemble.blending.election import Outcome, elect
from spacy_ensemble.blending.label_sets import require_one_scheme
from spacy_ensemble.blending.votes import Ballot, Vote
from spacy_ensemble.blending.weightings import GivenWeights, Weighting, make_weighting
from spacy_ensemble.decoding.batch import require_decoder
from spacy_ensemble.errors import InputError
from spacy_ensemble.evaluation.attachment import Matches
from spacy_ensemble.evaluation.significance import sentence_gaps
from spacy_ensemble.treebank.partitions import assign_folds

logger = logging.getLogger(__name__)

# In order of preference. The best of many is also the luckiest, so a later one must win clearly.
DEFAULT_WEIGHTINGS = ("trust", "count", "loglinear", "mixture")
DEFAULT_DECODERS = ("cle", "eisner")
_STANDARD_ERRORS = 1
_FOLDS = 5
_MOST_COMPARED = 50_000  # words; more would rarely change the choice


@dataclass(frozen=True)
class Fit:
    blender: Blender
    choice: str  # a key of `blends`
    members: dict[str, dict[str, float]]  # each parser's scores
    blends: dict[str, dict[str, float]]  # cross-validated
    weights: dict[str, float]  # each member's share of the vote; empty for a ranker

    @property
    def scores(self) -> dict[str, float]:
        """UAS and LAS of the chosen blend, on sentences that it was not fitted on."""
        return self.blends[self.choice]


@dataclass(frozen=True)
class _Fold:
    fitted_on: Candidates
    fitted_gold: Vote
    held_out: Candidates
    held_out_gold: Vote


@dataclass(frozen=True)
class _Trial:
    """One weighting and decoder, on each fold in turn."""

    spec: str
    weighting: Weighting  # not fitted
    decoder: str
    folds: list[_Fold]
    scores: list[np.ndarray]

    @classmethod
    def of(cls, spec: str, weighting: Weighting, decoder: str, folds: list[_Fold]) -> "_Trial":
        scores = [
            _fitted(weighting, fold.fitted_on, fold.fitted_gold).score(fold.held_out)
            for fold in folds
        ]
        return cls(spec, weighting, decoder, folds, scores)

    @property
    def name(self) -> str:
        return f"{self.spec} + {self.decoder}"

    @cached_property
    def outcomes(self) -> list[Outcome]:
        return [
            elect(fold.held_out, scores, self.weighting.labels_add_up, self.decoder)
            for fold, scores in zip(self.folds, self.scores, strict=True)
        ]

    @cached_property
    def matches(self) -> Matches:
        pairs = zip(self.folds, self.outcomes, strict=True)
        return Matches.joined([Truth.of_tree(f.held_out_gold, o.tree) for f, o in pairs])

    def clearly_beats(self, other: "_Trial") -> bool:
        """Sentences are the units, since their errors go together."""
        lengths = np.concatenate([fold.held_out.ballot.lengths for fold in self.folds])
        gaps = sentence_gaps(self.matches.labelled, other.matches.labelled, lengths)
        return bool(gaps.sum() > _STANDARD_ERRORS * np.linalg.norm(gaps))

    @property
    def is_known(self) -> np.ndarray:
        return np.concatenate([fold.held_out_gold.is_known for fold in self.folds])

    def figures(self) -> dict[str, float]:
        return attachment_scores([self.matches[self.is_known]])

    def calibration(self) -> Calibration:
        elections = [(f.held_out, o) for f, o in zip(self.folds, self.outcomes, strict=True)]
        return Calibration.fit(elections, self.matches.fully_labelled, self.is_known)


def attachment_scores(truths: Sequence[Matches]) -> dict[str, float]:
    scores = Matches.joined(truths).scores()
    return {name: scores[name] for name in ("uas", "las")}


def fit_blender(
    ballot: Ballot,
    gold: Vote,
    weightings: Sequence[str] | None = None,
    decoders: Sequence[str] | None = None,
) -> Fit:
    """The first weighting and decoder, unless a later one clearly beats it in cross-validation.

    Open gold heads teach nothing. Members that end with no weight are left out of the blender.
    """
    by_spec = {spec: make_weighting(spec) for spec in weightings or DEFAULT_WEIGHTINGS}
    first_decoder, *other_decoders = decoders = decoders or DEFAULT_DECODERS
    for decoder in decoders:
        require_decoder(decoder)
    ballot, gold = _annotated(ballot, gold)
    require_one_scheme(ballot)
    sample, sample_gold = _thinned(ballot, gold)
    folds = _make_folds(sample, sample_gold)
    firsts = (_Trial.of(spec, w, first_decoder, folds) for spec, w in by_spec.items())
    trials = [[trial, *(replace(trial, decoder=d) for d in other_decoders)] for trial in firsts]
    best = _preferred([_preferred(by_decoder) for by_decoder in trials])
    weighting = _fitted(best.weighting, _teaching(ballot, gold), gold)
    weights = weighting.shares(list(ballot.votes))
    voters = {name: weight for name, weight in weights.items() if weight}
    if len(voters) < len(weights) and any(ballot.votes[name].names_heads for name in voters):
        weighting, ballot = GivenWeights(weights=voters), ballot.among(voters)
        folds = _make_folds(sample.among(voters), sample_gold)
        best = _Trial.of(best.spec, weighting, best.decoder, folds)
    plain = tuple(name for name, vote in ballot.votes.items() if vote.is_plain)
    known = sample_gold.is_known
    members, offered = tuple(ballot.votes), tuple(sample.votes)
    return Fit(
        Blender(weighting, best.decoder, members, best.calibration(), plain, offered),
        best.name,
        {
            name: attachment_scores([Truth.of_tree(sample_gold[known], vote[known])])
            for name, vote in sample.votes.items()
            if vote.names_heads
        },
        {trial.name: trial.figures() for by_decoder in trials for trial in by_decoder},
        weights,
    )


def _preferred(trials: Sequence[_Trial]) -> _Trial:
    best = trials[0]
    for trial in trials[1:]:
        if trial.clearly_beats(best):
            best = trial
    return best


def _fitted(weighting: Weighting, candidates: Candidates, gold: Vote) -> Weighting:
    fitted = deepcopy(weighting)
    fitted.fit(candidates, gold)
    return fitted


def _teaching(ballot: Ballot, gold: Vote) -> Candidates:
    """Words with no gold arc get no candidates, so no weighting can learn from them."""
    return Candidates.of(ballot.abstaining(~gold.is_known))


def _annotated(ballot: Ballot, gold: Vote) -> tuple[Ballot, Vote]:
    """Without the sentences that have no gold arc at all."""
    kept = ballot.in_any_word(gold.is_known)
    if kept.sum() < 2:
        raise InputError("fitting needs at least two sentences with gold heads")
    return (ballot, gold) if kept.all() else _part(ballot, gold, kept)


def _thinned(ballot: Ballot, gold: Vote) -> tuple[Ballot, Vote]:
    if (step := math.ceil(len(gold) / _MOST_COMPARED)) == 1:
        return ballot, gold
    logger.info("Comparing blends on one sentence in %d; the chosen one learns from all", step)
    return _part(ballot, gold, np.arange(len(ballot.lengths)) % step == 0)


def _part(ballot: Ballot, gold: Vote, sentences: np.ndarray) -> tuple[Ballot, Vote]:
    return ballot.select(sentences), gold[sentences.repeat(ballot.lengths)]


def _make_folds(ballot: Ballot, gold: Vote) -> list[_Fold]:
    count = min(_FOLDS, len(ballot.lengths))
    assignment = np.array(assign_folds(len(ballot.lengths), count))
    folds = []
    for fold in range(count):
        rest, rest_gold = _part(ballot, gold, assignment != fold)
        held, held_gold = _part(ballot, gold, assignment == fold)
        folds.append(_Fold(_teaching(rest, rest_gold), rest_gold, Candidates.of(held), held_gold))
    return folds
