"""The random forests of Simov et al. (2014), stored as plain arrays."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from spacy_ensemble.blending.candidates import ARC, HEAD, Candidates, Truth
from spacy_ensemble.blending.votes import Vote
from spacy_ensemble.blending.weightings.base import Weighting, register_weighting
from spacy_ensemble.compiling import compiled
from spacy_ensemble.errors import InputError

_TREES = 60
_COMMON_FORMS = 100
_MOST_ROWS = 20_000  # for each tree
_LEAF = -1


class _Forest(Weighting):
    labels_add_up = False

    def describe_arcs(self, candidates: Candidates) -> np.ndarray:
        """Each candidate's label, length, direction and support, and its head's tag."""
        labels = _numbered(candidates.label_names, self.state["labels"])[candidates.labels]
        support = candidates.support[:, :, (ARC, HEAD)]
        columns = [labels, np.abs(candidates.distances), np.sign(candidates.distances)]
        columns.append(
            self._numbered_words(candidates, "tags")[candidates.words + candidates.distances]
        )
        return np.column_stack([*columns, support.sum(axis=1), support.reshape(len(support), -1)])

    def describe_words(self, candidates: Candidates) -> np.ndarray:
        """Tags and forms of the trigrams around the word and around its head."""
        columns = []
        sizes = candidates.ballot.lengths.repeat(candidates.ballot.lengths)
        for kind in ("tags", "forms"):
            values = self._numbered_words(candidates, kind)
            before = np.where(candidates.word_positions > 1, np.roll(values, 1), -1)
            after = np.where(candidates.word_positions < sizes, np.roll(values, -1), -1)
            for centre in (candidates.words, candidates.words + candidates.distances):
                columns += [before[centre], values[centre], after[centre]]
        return np.column_stack(columns)

    def learn_vocabularies(self, candidates: Candidates) -> None:
        self.state["labels"] = sorted(candidates.label_names)
        for kind in ("tags", "forms"):
            counts = Counter(getattr(candidates.ballot, kind) or ())
            self.state[kind] = [value for value, _ in counts.most_common(_COMMON_FORMS)]

    def grow(self, rows: np.ndarray, right: np.ndarray) -> None:
        from sklearn.ensemble import RandomForestRegressor

        forest = RandomForestRegressor(
            _TREES,
            min_samples_leaf=20,
            max_features=0.3,
            max_samples=min(len(rows), _MOST_ROWS),
            random_state=0,
            n_jobs=-1,
        )
        trees = [estimator.tree_ for estimator in forest.fit(rows, right).estimators_]
        self.state["roots"] = np.cumsum([0, *(tree.node_count for tree in trees)])[:-1]
        for name in ("children_left", "children_right", "feature", "threshold", "value"):
            self.state[name] = np.concatenate([getattr(tree, name).ravel() for tree in trees])

    def predict(self, rows: np.ndarray) -> np.ndarray:
        names = ("roots", "children_left", "children_right", "feature", "threshold", "value")
        return _mean_of_trees(rows.astype(np.float32), *(self.state[name] for name in names))

    def _numbered_words(self, candidates: Candidates, kind: str) -> np.ndarray:
        if not self.state[kind]:
            return np.zeros(len(candidates.word_positions))
        values = (
            candidates.tags(f"this {self.name!r}") if kind == "tags" else candidates.ballot.forms
        )
        if values is None:
            raise InputError(f"this {self.name!r} was fitted with the words, and needs them")
        return _numbered(values, self.state[kind])


@register_weighting("forest")
class AllArcsForest(_Forest):
    """Judges an arc with every member's arc for the word as context."""

    def fit(self, candidates: Candidates, gold: Vote) -> None:
        self.learn_vocabularies(candidates)
        self.grow(self._rows(candidates), Truth.of_candidates(gold, candidates).labelled)

    def score(self, candidates: Candidates) -> np.ndarray:
        return self.predict(self._rows(candidates))

    def _rows(self, candidates: Candidates) -> np.ndarray:
        columns = [self.describe_arcs(candidates), self.describe_words(candidates)]
        for vote in candidates.ballot.votes.values():
            heads = vote.heads[:, 0]
            labels = _numbered(vote.label_names, self.state["labels"])[vote.labels[:, 0]]
            distances = np.where(heads > 0, heads - candidates.word_positions, 0)
            columns += [labels[candidates.words], distances[candidates.words]]
        return np.column_stack(columns)


class _PairwiseForest(_Forest):
    """Judges an arc beside one alternative at a time, then combines the verdicts."""

    combine: ClassVar[Any]

    def fit(self, candidates: Candidates, gold: Vote) -> None:
        self.learn_vocabularies(candidates)
        rows, judged = self._rows(candidates)
        self.grow(rows, Truth.of_candidates(gold, candidates).labelled[judged])

    def score(self, candidates: Candidates) -> np.ndarray:
        rows, judged = self._rows(candidates)
        return self.combine.reduceat(
            self.predict(rows), judged.searchsorted(range(len(candidates)))
        )

    def _rows(self, candidates: Candidates) -> tuple[np.ndarray, np.ndarray]:
        """An arc with no alternative is paired with itself."""
        sizes = np.diff(candidates.offsets)[candidates.words]
        judged = np.arange(len(candidates)).repeat(sizes)
        rank = np.arange(len(judged)) - (sizes.cumsum() - sizes)[judged]
        alternative = candidates.offsets[candidates.words[judged]] + rank
        kept = (alternative != judged) | (sizes[judged] == 1)
        judged, alternative = judged[kept], alternative[kept]
        arcs, words = self.describe_arcs(candidates), self.describe_words(candidates)
        return np.column_stack([arcs[judged], words[judged], arcs[alternative]]), judged


@register_weighting("pairwise-min")
class PairwiseMinimum(_PairwiseForest):
    combine = np.minimum


@register_weighting("pairwise-max")
class PairwiseMaximum(_PairwiseForest):
    combine = np.maximum


@register_weighting("pairwise-product")
class PairwiseProduct(_PairwiseForest):
    combine = np.multiply


def _numbered(values: Sequence[str], known: Sequence[str]) -> np.ndarray:
    place = {value: index for index, value in enumerate(known)}
    return np.array([place.get(value, len(known)) for value in values])


@compiled(boundscheck=True)
def _mean_of_trees(
    rows: np.ndarray,
    roots: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
    feature: np.ndarray,
    threshold: np.ndarray,
    value: np.ndarray,
) -> np.ndarray:
    totals = np.zeros(len(rows))
    for root in roots:
        for row in range(len(rows)):
            node = root
            while left[node] != _LEAF:
                node = root + (left if rows[row, feature[node]] <= threshold[node] else right)[node]
            totals[row] += value[node]
    return totals / len(roots)
