"""The ways to make members and weights for a target language, and how well each does."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from spacy.language import Language

from spacy_ensemble.blending.blender import Blender
from spacy_ensemble.blending.candidates import Truth
from spacy_ensemble.blending.votes import Ballot, Vote
from spacy_ensemble.blending.weightings import GivenWeights
from spacy_ensemble.experiments.training.jobs import Job
from spacy_ensemble.experiments.training.trainer import Trainer, is_finished, run_jobs
from spacy_ensemble.experiments.training.vectors import with_vectors
from spacy_ensemble.experiments.transfer.similarity import (
    Wals,
    agic17_weights,
    kl_pos,
    rz15_weights,
    tag_trigrams,
)
from spacy_ensemble.experiments.transfer.sources import Source
from spacy_ensemble.pipeline.examples.corpus import TAGS, TrainingData
from spacy_ensemble.treebank import Sentence

Strategy = Literal["combined", "tuned", "tgtlas", "rz15", "agic17", "mono"]
SOURCE, MONOLINGUAL = "source", "monolingual"  # the two kinds of parser in transfer.cfg

_TUNED_SOURCES = 5
_TUNING = {"max_epochs": 12, "max_steps": 400}
_TUNING_RATE = 0.0007
_LEAST_SHARE = 0.01  # a source with less of the weight is not worth running
_HALF_TRUST_WORDS = 2000  # with so many words, the monolingual parser has half the weight


@dataclass(frozen=True)
class Voter:
    kind: str
    weight: float
    model: bytes | Job  # trained, or still to train


Plan = dict[str, Voter]


class Strategies:
    """`nlp` and `trainer` come from transfer.cfg; `library` trains and keeps the sources."""

    def __init__(
        self,
        nlp: Language,
        trainer: Trainer,
        library: Trainer,
        sources: Sequence[Source],
        wals: Wals | None,
        language: str,
    ) -> None:
        self._nlp, self._trainer = nlp, trainer
        self.files = {source.name: source.file for source in sources}
        self.names = [source.name for source in sources]
        self.distances = [
            wals.distance(language, source.language) if wals else None for source in sources
        ]
        self._trigrams = [tag_trigrams(source.sentences) for source in sources]
        jobs = []
        for source in sources:
            (job,) = library.jobs(TrainingData(source.sentences), [SOURCE])
            if not is_finished(job, library.folder):
                (job,) = library.jobs(with_vectors(nlp, source.sentences), [SOURCE])
            jobs.append(replace(job, title=source.name))
        self._models = [
            result[SOURCE] for result in run_jobs(jobs, library.folder, library.workers)
        ]

    def divergences(self, tagged: Sequence[Sentence]) -> list[float]:
        target = tag_trigrams(tagged)
        return [kl_pos(target, source) for source in self._trigrams]

    def source_votes(self, data: TrainingData) -> Ballot:
        return self.ballot(self._of_sources(np.ones(len(self.names))), data)

    def plan(
        self,
        strategy: Strategy,
        sample: TrainingData,
        votes: Ballot | None,
        tagged: Sequence[Sentence],
    ) -> Plan:
        """`votes` are the sources' on the sample; `tagged` is target text without trees."""
        if strategy == "mono":
            return {
                MONOLINGUAL: Voter(MONOLINGUAL, 1.0, self._trainer.jobs(sample, [MONOLINGUAL])[0])
            }
        divergences = self.divergences([*sample.sentences, *tagged])
        if strategy == "rz15":
            return self._of_sources(rz15_weights(divergences))
        if strategy == "agic17":
            return self._of_sources(agic17_weights(divergences, self.distances))
        assert votes is not None
        gold = Vote.from_sentences(sample.sentences)
        accuracy = source_las(votes, gold) + 1e-3
        ranks = np.argsort(np.argsort(-accuracy, kind="stable"))
        if strategy == "tgtlas":
            options = [self._of_sources(accuracy * (ranks < n)) for n in range(1, len(ranks) + 1)]
            return max(
                options, key=lambda plan: Truth.of_tree(gold, blend(plan, votes)).labelled.sum()
            )
        plan = {
            name: self._tuned(voter, sample)
            for name, voter in self._of_sources(accuracy**2 * (ranks < _TUNED_SOURCES)).items()
        }
        if strategy == "combined":
            weight = sample.words / _HALF_TRUST_WORDS
            plan[MONOLINGUAL] = replace(
                self.plan("mono", sample, votes, tagged)[MONOLINGUAL], weight=weight
            )
        return plan

    def trained(self, plans: Sequence[Plan]) -> list[Plan]:
        """Runs all the plans' training side by side."""
        jobs = {
            v.model.key: v.model
            for plan in plans
            for v in plan.values()
            if isinstance(v.model, Job)
        }
        results = dict(
            zip(
                jobs,
                run_jobs(
                    list(jobs.values()), self._trainer.folder, self._trainer.workers, quiet=True
                ),
                strict=True,
            )
        )
        return [
            {
                name: replace(v, model=results[v.model.key][v.kind])
                if isinstance(v.model, Job)
                else v
                for name, v in plan.items()
            }
            for plan in plans
        ]

    def ballot(self, plan: Plan, data: TrainingData, known: Ballot | None = None) -> Ballot:
        """A trained plan's votes. Those of untouched sources are taken from `known`."""
        words = replace(data, predictions={TAGS: data.sentences}).inputs(self._nlp.vocab)
        votes = {}
        for name, voter in plan.items():
            if known is not None and any(voter.model is model for model in self._models):
                votes[name] = known.votes[name]
            else:
                parser: Any = self._nlp.get_pipe(voter.kind)
                votes[name] = parser.from_bytes(voter.model).predict(words.docs)[2].vote
        return Ballot(words.lengths, votes)

    def _of_sources(self, weights: np.ndarray) -> Plan:
        shares = weights / weights.sum()
        least = min(_LEAST_SHARE, shares.max())
        voters = zip(self.names, shares.tolist(), self._models, strict=True)
        return {
            name: Voter(SOURCE, share, model) for name, share, model in voters if share >= least
        }

    def _tuned(self, voter: Voter, sample: TrainingData) -> Voter:
        assert isinstance(voter.model, bytes)
        config = self._trainer.config.copy()
        config["training"].update(_TUNING)
        config["training"]["optimizer"]["learn_rate"]["peak"] = _TUNING_RATE
        trainer = replace(self._trainer, config=config, start_from={SOURCE: voter.model})
        return replace(voter, model=trainer.jobs(sample, [SOURCE])[0])


def source_las(votes: Ballot, gold: Vote) -> np.ndarray:
    return np.array([Truth.of_tree(gold, vote).scores()["las"] for vote in votes.votes.values()])


def blender_of(plan: Plan) -> Blender:
    return Blender(
        GivenWeights(weights={name: voter.weight for name, voter in plan.items()}),
        members=tuple(plan),
    )


def blend(plan: Plan, votes: Ballot) -> Vote:
    return blender_of(plan).blend(votes)
