"""How many trees it takes before a monolingual parser overtakes the sources."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from pathlib import Path

from spacy_ensemble.blending.candidates import Truth
from spacy_ensemble.blending.fitting import attachment_scores
from spacy_ensemble.blending.votes import Vote
from spacy_ensemble.errors import InputError
from spacy_ensemble.experiments.training.vectors import with_vectors
from spacy_ensemble.experiments.training.workshop import TrainingOptions
from spacy_ensemble.experiments.transfer.building import SourceLibrary, open_library
from spacy_ensemble.experiments.transfer.sources import universal
from spacy_ensemble.experiments.transfer.strategies import Plan, Strategy, blend
from spacy_ensemble.files import PathLike
from spacy_ensemble.pipeline.docs.docbins import read_treebank
from spacy_ensemble.treebank.folders import language_code

_CURVES: tuple[Strategy, ...] = ("mono", "tgtlas", "combined")


@dataclass(frozen=True)
class Curves:
    las: dict[str, dict[int, float]]  # by strategy, then by words of training data
    crossing: int | None  # where `mono` overtakes `tgtlas`, in words


def cutting_point(
    library: SourceLibrary,
    train: PathLike,
    dev: PathLike,
    sizes: Sequence[int],
    folder: Path,
    options: TrainingOptions,
) -> Curves:
    """Both files' own UPOS tags are used."""
    language = options.lang or language_code(train)
    if not language:
        raise InputError(f"{train}: the name does not tell the language; give --lang")
    trees = universal(read_treebank(train))
    random.Random(0).shuffle(trees)
    workshop, strategies = open_library(library, language, options, folder)
    held_out = with_vectors(workshop.nlp, universal(read_treebank(dev)))
    gold, known = Vote.from_sentences(held_out.sentences), strategies.source_votes(held_out)
    totals = list(accumulate(map(len, trees)))
    plans: dict[tuple[str, int], Plan] = {}
    for count in sorted({max(2, sum(total <= size for total in totals)) for size in sizes}):
        sample = with_vectors(workshop.nlp, trees[:count])
        votes = strategies.source_votes(sample)
        plans |= {
            (name, sample.words): strategies.plan(name, sample, votes, []) for name in _CURVES
        }
    las: dict[str, dict[int, float]] = {name: {} for name in _CURVES}
    for (name, words), plan in zip(plans, strategies.trained(list(plans.values())), strict=True):
        tree = blend(plan, strategies.ballot(plan, held_out, known))
        las[name][words] = attachment_scores([Truth.of_tree(gold, tree)])["las"]
    return Curves(las, crossing_of(las["mono"], las["tgtlas"]))


def crossing_of(rising: dict[int, float], other: dict[int, float]) -> int | None:
    """Interpolated on a logarithmic scale; None if `rising` ends below."""
    leads = [(words, rising[words] - other[words]) for words in sorted(rising)]
    if leads[-1][1] < 0:
        return None
    for (before, deficit), (after, lead) in reversed(list(pairwise(leads))):
        if deficit < 0:
            return round(before * (after / before) ** (-deficit / (lead - deficit)))
    return leads[0][0]
