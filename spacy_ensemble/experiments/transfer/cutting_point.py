"""How many trees it takes before a monolingual parser overtakes the sources."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

from spacy.language import Language

from spacy_ensemble.blending.candidates import Truth
from spacy_ensemble.blending.votes import Vote
from spacy_ensemble.experiments.training.corpus import paths_in
from spacy_ensemble.experiments.training.options import (
    Settings,
    TrainingOptions,
    config_overrides,
)
from spacy_ensemble.experiments.training.vectors import with_vectors
from spacy_ensemble.experiments.transfer.library import open_library
from spacy_ensemble.experiments.transfer.sources import target_language, universal
from spacy_ensemble.experiments.transfer.strategies import Plan, Strategies, Strategy, blend
from spacy_ensemble.experiments.workers import choose_workers
from spacy_ensemble.files import PathLike, as_paths
from spacy_ensemble.pipeline.docs.docbins import read_treebank
from spacy_ensemble.reports.cutting_point import write_cutting_point_page
from spacy_ensemble.reports.page import claim_page
from spacy_ensemble.treebank import Sentence, Source

_CURVES: tuple[Strategy, ...] = ("mono", "tgtlas", "combined")
_SIZES = (100, 250, 500, 1000, 2000, 5000)


@dataclass(frozen=True)
class Curves:
    las: dict[str, dict[int, float]]  # by strategy, then by words of training data
    crossing: int | None  # where `mono` overtakes `tgtlas`, in words

    @property
    def verdict(self) -> str:
        sizes = list(self.las["mono"])
        if self.crossing is None:
            finding = f"is still behind the sources at {sizes[-1]:,}"
        elif self.crossing == sizes[0]:
            finding = f"is ahead of the sources already at {sizes[0]:,}"
        else:
            finding = f"overtakes the sources at about {self.crossing:,}"
        return f"The monolingual parser {finding} annotated words."

    def by_size(self) -> dict[str, dict[str, float]]:
        return {
            f"{size:,}": {name: curve[size] for name, curve in self.las.items()}
            for size in self.las["mono"]
        }


def cutting_point(
    treebank: Source,
    dev: Source,
    *,
    source: PathLike | Iterable[PathLike],
    output: PathLike,
    words: Sequence[int] | None = None,
    lang: str | None = None,
    cache: PathLike | None = None,
    settings: Settings = None,
    jobs: int | None = None,
    force: bool = False,
) -> Curves:
    """Cut `treebank` down to each size in `words`, score on `dev`, and plot it in `output`.

    Both keep their UPOS tags. `source`, `lang`, `cache`, `settings`, `jobs` and `force` are as
    for `transfer`.
    """
    files, folders = paths_in(treebank, dev), as_paths(source)
    language = target_language(lang, files)
    trees, held_out = (universal(read_treebank(part)) for part in (treebank, dev))
    options = TrainingOptions(
        preset="transfer", overrides=config_overrides(settings), workers=choose_workers(jobs=jobs)
    )
    with claim_page(output, "cutting-point page", inputs=files, force=force) as page:
        workshop, strategies = open_library(folders, language, options, page.workspace, cache=cache)
        curves = _measure(workshop.nlp, strategies, trees, held_out, words or _SIZES)
        write_cutting_point_page(curves.las, curves.verdict, page)
    return curves


def _measure(
    nlp: Language,
    strategies: Strategies,
    trees: list[Sentence],
    dev: list[Sentence],
    sizes: Sequence[int],
) -> Curves:
    random.Random(0).shuffle(trees)
    held_out = with_vectors(nlp, dev)
    gold, known = Vote.from_sentences(dev), strategies.source_votes(held_out)
    totals = list(accumulate(map(len, trees)))
    plans: dict[tuple[str, int], Plan] = {}
    for count in sorted({max(2, sum(total <= size for total in totals)) for size in sizes}):
        sample = with_vectors(nlp, trees[:count])
        votes = strategies.source_votes(sample)
        plans |= {
            (name, sample.words): strategies.plan(name, sample, votes, []) for name in _CURVES
        }
    las: dict[str, dict[int, float]] = {name: {} for name in _CURVES}
    for (name, words), plan in zip(plans, strategies.trained(list(plans.values())), strict=True):
        tree = blend(plan, strategies.ballot(plan, held_out, known))
        las[name][words] = Truth.of_tree(gold, tree).scores()["las"]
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
