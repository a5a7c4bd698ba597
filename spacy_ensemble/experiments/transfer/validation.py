"""Tries strategies on folds of the sample, to choose one and to calibrate its confidence."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from spacy_ensemble.blending.candidates import Candidates, Truth
from spacy_ensemble.blending.confidence import Calibration
from spacy_ensemble.blending.election import Outcome
from spacy_ensemble.blending.fitting import attachment_scores
from spacy_ensemble.blending.votes import Vote
from spacy_ensemble.evaluation.attachment import Matches
from spacy_ensemble.experiments.transfer.strategies import Strategies, Strategy, blender_of
from spacy_ensemble.pipeline.examples.corpus import TrainingData
from spacy_ensemble.treebank import Sentence
from spacy_ensemble.treebank.partitions import assign_folds

logger = logging.getLogger(__name__)

FEWEST_TREES = 3
_FOLDS = 4


@dataclass(frozen=True)
class Trial:
    """One strategy's parses of the held-out folds."""

    elections: list[tuple[Candidates, Outcome]]
    truths: list[Truth]

    def scores(self) -> dict[str, float]:
        return attachment_scores(self.truths)

    def calibration(self) -> Calibration:
        """Each fold may pick other sources, so it does not tell the members apart."""
        right = Matches.joined(self.truths).fully_labelled
        return Calibration.fit(self.elections, right, np.ones_like(right), by_member=False)


def folds_of(sentences: int) -> list[int]:
    return assign_folds(sentences, min(_FOLDS, sentences))


def cross_validate(
    strategies: Strategies,
    names: Sequence[Strategy],
    gold: Sequence[Sentence],
    sample: TrainingData,
    as_in_use: TrainingData,
    tagged: list[Sentence],
) -> dict[str, Trial]:
    """`gold` is the sample with its subtypes, `as_in_use` with the tags that users will have."""
    folds = np.array(folds_of(len(gold)))
    votes = strategies.source_votes(sample)
    votes_in_use = votes if as_in_use is sample else strategies.source_votes(as_in_use)
    runs = [(name, folds == fold) for name in names for fold in range(folds.max() + 1)]
    logger.info("Cross-validating on %d trees", len(folds))
    plans = [
        strategies.plan(name, sample.select(~held), votes.select(~held), tagged)
        for name, held in runs
    ]
    trees = Vote.from_sentences(gold)
    trials: dict[str, Trial] = {name: Trial([], []) for name in names}
    for (name, held), plan in zip(runs, strategies.trained(plans), strict=True):
        ballot = strategies.ballot(plan, as_in_use.select(held), votes_in_use.select(held))
        candidates, outcome = blender_of(plan).elect(ballot)
        trials[name].elections.append((candidates, outcome))
        trials[name].truths.append(Truth.of_tree(trees[held.repeat(votes.lengths)], outcome.tree))
    return trials


def choose(expected: dict[str, dict[str, float]], words: int) -> Strategy:
    """`combined` is never far behind on held-out sources, so a rival needs two standard errors."""
    if not expected:
        return "rz15"
    best = max(expected, key=lambda name: expected[name]["las"])
    lead = expected[best]["las"] - expected["combined"]["las"]
    return best if lead > 100 / words**0.5 else "combined"  # type: ignore[return-value]
