"""Finds the subset of members, the weighting and the decoder that blend best."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain, product
from typing import Any

import numpy as np

from spacy_ensemble.blending.candidates import Candidates, Truth
from spacy_ensemble.blending.election import elect
from spacy_ensemble.blending.files import as_names
from spacy_ensemble.blending.reading import read_parsebank
from spacy_ensemble.blending.screening import screen
from spacy_ensemble.blending.votes import Ballot, Vote, label_union
from spacy_ensemble.blending.weightings import weighting_class
from spacy_ensemble.blending.weightings.accuracy import member_accuracy
from spacy_ensemble.decoding.batch import require_decoder
from spacy_ensemble.errors import InputError
from spacy_ensemble.experiments.workers import Workers
from spacy_ensemble.files import PathLike, as_paths
from spacy_ensemble.treebank.partitions import assign_folds

WEIGHTINGS = ("count", "sum", "average")
DECODERS = ("cle", "eisner", "attardi")
MOST_FOR_ALL_SUBSETS = 24
_FOLDS = 5
_BEST_DECODED, _WORST_DECODED, _DECODED_FOR_FOLD = 128, 32, 24
_SUBSETS_PER_TASK = 32


@dataclass(frozen=True)
class Combination:
    members: tuple[str, ...]
    weighting: str
    decoder: str
    uas: float
    las: float
    right_by_fold: tuple[int, ...]


@dataclass(frozen=True)
class SearchResult:
    ranking: list[Combination]  # those that were decoded, best first
    held_out_las: float  # choosing on four fifths of the data and scoring on the rest, in turn
    subsets: int
    method: str
    top: int = 5

    def figures(self) -> dict[str, Any]:
        """The `top` best and worst subsets, each listed once, at its best or at its worst."""
        lists = {}
        for title, ranking in (("best", self.ranking), ("worst", self.ranking[::-1])):
            first_of: dict[tuple[str, ...], Combination] = {}
            for found in ranking:
                first_of.setdefault(found.members, found)
            lists[title] = [
                {key: value for key, value in vars(found).items() if key != "right_by_fold"}
                for found in list(first_of.values())[: self.top]
            ]
        return lists | {key: getattr(self, key) for key in ("held_out_las", "subsets", "method")}


@dataclass(frozen=True)
class _Problem:
    ballot: Ballot
    gold: Vote
    fold_of_word: np.ndarray
    accuracy: np.ndarray
    decoders: Sequence[str]

    @property
    def folds(self) -> range:
        return range(self.fold_of_word.max() + 1)


def search_files(
    gold: PathLike,
    parses: PathLike | Iterable[PathLike],
    *,
    weights: str | Sequence[str] | None = None,
    decoder: str | Sequence[str] | None = None,
    top: int = 5,
    jobs: int | None = None,
) -> SearchResult:
    """Find the subset of `parses`, the weighting and the decoder that blend best on `gold`.

    `weights` ("count", "sum", "average") and `decoder` name one or several to try. `top` is how
    many subsets the result's `figures()` lists, and `jobs` the number of processes.
    """
    ballot, trees = read_parsebank(gold, as_paths(parses))
    result = search(ballot, trees, as_names(weights), as_names(decoder), Workers(jobs))
    return replace(result, top=top)


def search(
    ballot: Ballot,
    gold: Vote,
    weightings: Sequence[str] | None = None,
    decoders: Sequence[str] | None = None,
    workers: Workers = Workers(),  # noqa: B008
    *,
    decode_all: bool = False,
) -> SearchResult:
    """All subsets are screened and the most and least promising decoded, unless `decode_all`."""
    weightings, decoders = weightings or WEIGHTINGS, decoders or DECODERS
    if unknown := set(weightings) - set(WEIGHTINGS):
        raise InputError(
            f"search weighs by {', '.join(WEIGHTINGS)}; try {min(unknown)!r} with `fit`"
        )
    for decoder in decoders:
        require_decoder(decoder)
    names = label_union(ballot.votes.values())
    ballot = Ballot(
        ballot.lengths, {name: vote.relabelled(names) for name, vote in ballot.votes.items()}
    )
    folds = np.array(assign_folds(len(ballot.lengths), min(_FOLDS, max(2, len(ballot.lengths)))))
    accuracy = member_accuracy(Candidates.of(ballot), gold)
    problem = _Problem(ballot, gold, folds.repeat(ballot.lengths), accuracy, decoders)
    if len(ballot.votes) > MOST_FOR_ALL_SUBSETS:
        return _search_forward(problem, weightings, workers)
    return _search_all(problem, weightings, workers, decode_all)


def _search_forward(problem: _Problem, weightings: Sequence[str], workers: Workers) -> SearchResult:
    found: dict[int | None, list[Combination]] = {fold: [] for fold in (None, *problem.folds)}
    for without_fold, tried in workers.map(_select_forward, product(weightings, found), problem):
        found[without_fold] += tried
    ranking = found.pop(None)
    subsets = len({combination.members for combination in ranking})
    return _result(ranking, list(found.values()), len(problem.gold), subsets, "forward selection")


def _search_all(
    problem: _Problem, weightings: Sequence[str], workers: Workers, decode_all: bool
) -> SearchResult:
    subsets = range(1, 2 ** len(problem.accuracy))
    if decode_all or len(subsets) < _BEST_DECODED:
        lists = [[subsets] * (len(problem.folds) + 1)] * len(weightings)
    else:
        lists = list(workers.map(_shortlist, weightings, problem))
    shortlists = dict(zip(weightings, lists, strict=True))
    wanted = [(w, subset) for w in weightings for subset in sorted(set().union(*shortlists[w]))]
    starts = range(0, len(wanted), _SUBSETS_PER_TASK)
    batches = (wanted[start : start + _SUBSETS_PER_TASK] for start in starts)
    results = chain.from_iterable(workers.map(_decode_batch, batches, problem))
    decoded = dict(zip(wanted, results, strict=True))
    by_fold = [
        [c for w in weightings for subset in shortlists[w][fold] for c in decoded[w, subset]]
        for fold in problem.folds
    ]
    ranking = list(chain.from_iterable(decoded.values()))
    return _result(ranking, by_fold, len(problem.gold), len(subsets), "all subsets")


def _result(
    ranking: list[Combination],
    by_fold: list[list[Combination]],
    words: int,
    subsets: int,
    method: str,
) -> SearchResult:
    right = sum(_best(tried, fold).right_by_fold[fold] for fold, tried in enumerate(by_fold))
    ranking.sort(key=lambda combination: (-combination.las, len(combination.members)))
    return SearchResult(ranking, 100 * right / words, subsets, method)


def _best(combinations: Iterable[Combination], without_fold: int | None) -> Combination:
    def right(combination: Combination) -> tuple[int, int]:
        counts = (
            count for fold, count in enumerate(combination.right_by_fold) if fold != without_fold
        )
        return sum(counts), -len(combination.members)

    return max(combinations, key=right)


def _shortlist(problem: _Problem, weighting: str) -> list[Sequence[int]]:
    """The best subsets without each fold in turn, then the best and worst on all the data."""
    candidates = Candidates.of(problem.ballot)
    weights = np.ones_like(problem.accuracy) if weighting == "count" else problem.accuracy
    truth = Truth.of_candidates(problem.gold, candidates)
    counts = screen(candidates, truth, problem.fold_of_word, weights, weighting == "average")[:, 1:]
    total = counts.sum(axis=0)

    def top(scores: np.ndarray, size: int) -> list[int]:
        return (np.argpartition(-scores, size)[:size] + 1).tolist()

    singles = [2**member for member in range(len(weights))]
    overall = top(total, _BEST_DECODED) + top(-total, _WORST_DECODED) + singles
    return [*(top(total - fold, _DECODED_FOR_FOLD) + singles for fold in counts), overall]


def _decode_batch(problem: _Problem, batch: list[tuple[str, int]]) -> list[list[Combination]]:
    return [_decode(problem, weighting, subset, problem.decoders) for weighting, subset in batch]


def _decode(
    problem: _Problem, weighting: str, subset: int, decoders: Sequence[str]
) -> list[Combination]:
    numbers = [member for member in range(len(problem.accuracy)) if subset >> member & 1]
    members = tuple(map(list(problem.ballot.votes).__getitem__, numbers))
    candidates = Candidates.of(problem.ballot.among(members))
    scores = weighting_class(weighting)(accuracy=problem.accuracy[numbers]).score(candidates)
    combinations = []
    for decoder in decoders:
        truth = Truth.of_tree(problem.gold, elect(candidates, scores, True, decoder).tree)
        by_fold = tuple(np.bincount(problem.fold_of_word, truth.labelled).astype(int).tolist())
        uas, las = truth.f1(truth.head), truth.f1(truth.labelled)
        combinations.append(Combination(members, weighting, decoder, uas, las, by_fold))
    return combinations


def _select_forward(
    problem: _Problem, task: tuple[str, int | None]
) -> tuple[int | None, list[Combination]]:
    """Adds the best member each round. Even sizes tie often, so it stops after three in vain."""
    weighting, without_fold = task
    names = list(problem.ballot.votes)
    tried: list[Combination] = []
    subset = rounds_in_vain = 0
    while rounds_in_vain < 3 and subset < 2 ** len(names) - 1:
        larger = [subset | 1 << member for member in range(len(names)) if not subset >> member & 1]
        found = [_decode(problem, weighting, other, problem.decoders[:1])[0] for other in larger]
        chosen = _best(found, without_fold)
        subset = larger[found.index(chosen)]
        tried += found + _decode(problem, weighting, subset, problem.decoders[1:])
        rounds_in_vain = (
            0 if _best(tried, without_fold).members == chosen.members else rounds_in_vain + 1
        )
    return without_fold, tried
