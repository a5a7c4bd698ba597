"""The distinct labelled arcs that members propose, with each member's support for each."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import repeat

import numpy as np

from spacy_ensemble.blending.votes import SOMEWHERE_LEFT, SOMEWHERE_RIGHT, Ballot, Vote, label_union
from spacy_ensemble.compiling import deferred
from spacy_ensemble.errors import InputError
from spacy_ensemble.evaluation.attachment import Matches, base_label_ids
from spacy_ensemble.treebank import ROOT_LABEL

# A member's probability of the whole arc, of its head and of its label without subtype,
# and whether the arc is its own choice.
ARC, HEAD, LABEL, CHOSEN = range(4)
FALLBACK_LABEL = "dep"


@dataclass
class Candidates:
    """Word `w` has the candidates `offsets[w]:offsets[w + 1]`, earlier members' first."""

    ballot: Ballot
    label_names: tuple[str, ...]
    offsets: np.ndarray
    words: np.ndarray
    heads: np.ndarray
    labels: np.ndarray
    support: np.ndarray  # [candidates, members, 4]
    distances: np.ndarray  # from the word to its head: negative leftward, 0 for ROOT

    @classmethod
    def of(cls, ballot: Ballot) -> "Candidates":
        votes = list(ballot.votes.values())
        arcs, widths = _side_by_side(votes), np.array([vote.heads.shape[1] for vote in votes])
        heads, labels, names = arcs.heads, arcs.labels, _with_fallbacks(arcs.label_names)
        offsets, found = np.zeros(len(heads) + 1, np.int64), np.empty((3, heads.size), np.int32)
        count = _find_distinct(heads, labels, offsets, found)
        support = np.zeros((count, len(votes), 4), np.float32)
        distances = np.empty(count, np.int64)
        _add_support(
            ballot.lengths,
            heads,
            labels,
            arcs.probs,
            widths,
            base_label_ids(names),
            offsets,
            found,
            support,
            distances,
        )
        distinct = found[0, :count], found[1, :count], found[2, :count]
        return cls(ballot, names, offsets, *distinct, support, distances)

    def __len__(self) -> int:
        return len(self.heads)

    @property
    def members(self) -> list[str]:
        return list(self.ballot.votes)

    @cached_property
    def level_support(self) -> np.ndarray:
        """`support` with all members on one scale, for weightings that add their votes up."""
        levelled = self.ballot.levelled()
        return self.support if levelled is self.ballot else Candidates.of(levelled).support

    @cached_property
    def word_positions(self) -> np.ndarray:
        """Each word's number in its sentence, from 1."""
        lengths = self.ballot.lengths
        return np.arange(1, len(self.offsets)) - (lengths.cumsum() - lengths).repeat(lengths)

    def tags(self, needed_by: str) -> Sequence[str]:
        if self.ballot.tags is None:
            raise InputError(
                f"{needed_by} needs predicted UPOS tags, and no member has any "
                "(gold tags are never used)"
            )
        return self.ballot.tags

    def per_label(self, values: dict[str, float], default: float = 0.0) -> np.ndarray:
        """`values[label]` for each of `label_names`."""
        return np.fromiter(map(values.get, self.label_names, repeat(default)), np.float32)


class LabelValues:
    """`Candidates.per_label`, kept for as long as the labels and the `values` object stay."""

    _latest: tuple = None, None, None

    def of(self, candidates: Candidates, values: dict[str, float]) -> np.ndarray:
        latest = self._latest
        if latest[0] is not values or latest[1] != candidates.label_names:
            latest = self._latest = values, candidates.label_names, candidates.per_label(values)
        return latest[2]


class Truth(Matches):
    """Which of a vote's arcs, or of the candidates, agree with the gold tree."""

    @classmethod
    def of_tree(cls, gold: Vote, vote: Vote) -> "Truth":
        return cls._of_arcs(gold, vote.heads[:, 0], vote.labels[:, 0], vote.label_names)

    @classmethod
    def of_candidates(cls, gold: Vote, candidates: Candidates) -> "Truth":
        arcs = candidates.heads, candidates.labels, candidates.label_names
        return cls._of_arcs(gold[candidates.words], *arcs)

    @classmethod
    def _of_arcs(
        cls, gold: Vote, heads: np.ndarray, labels: np.ndarray, names: tuple[str, ...]
    ) -> "Truth":
        gold = gold.relabelled(names := tuple(dict.fromkeys(names + gold.label_names)))
        return cls.of(gold.heads[:, 0], gold.labels[:, 0], heads, labels, names)


def _side_by_side(votes: Sequence[Vote]) -> Vote:
    names = votes[0].label_names
    if len(votes) == 1:
        return votes[0]
    if any(vote.label_names != names for vote in votes):
        names = label_union(votes)
        votes = [vote.relabelled(names) for vote in votes]
    tables = zip(*[(vote.heads, vote.labels, vote.probs) for vote in votes], strict=True)
    return Vote.from_table([np.concatenate(parts, axis=1) for parts in tables], names)


@lru_cache(maxsize=64)
def _with_fallbacks(names: tuple[str, ...]) -> tuple[str, ...]:
    return names + tuple(name for name in (ROOT_LABEL, FALLBACK_LABEL) if name not in names)


@deferred
def _find_distinct(
    heads: np.ndarray, labels: np.ndarray, offsets: np.ndarray, found: np.ndarray
) -> int:
    """Fills `found` with each distinct arc's word, head and label, and says how many there are."""
    count = 0
    for word in range(len(heads)):
        for column in range(heads.shape[1]):
            head, label = heads[word, column], labels[word, column]
            is_new = head >= 0
            for other in range(offsets[word], count):
                is_new &= found[1, other] != head or found[2, other] != label
            if is_new:
                found[0, count], found[1, count], found[2, count] = word, head, label
                count += 1
        offsets[word + 1] = count
    return count


@deferred
def _add_support(
    lengths: np.ndarray,
    heads: np.ndarray,
    labels: np.ndarray,
    probs: np.ndarray,
    widths: np.ndarray,
    base: np.ndarray,
    offsets: np.ndarray,
    found: np.ndarray,
    support: np.ndarray,
    distances: np.ndarray,
) -> None:
    word = 0
    for sentence in range(len(lengths)):
        for position in range(1, lengths[sentence] + 1):
            for candidate in range(offsets[word], offsets[word + 1]):
                head, label = found[1, candidate], found[2, candidate]
                distances[candidate] = head - position if head else 0
                side = SOMEWHERE_LEFT if head < position else SOMEWHERE_RIGHT
                column = 0
                for member in range(len(widths)):
                    for rank in range(widths[member]):
                        their_head, their_label = heads[word, column], labels[word, column]
                        prob = probs[word, column]
                        column += 1
                        is_on_side = their_head == side
                        if is_on_side or their_head == head:
                            support[candidate, member, HEAD] += prob
                            if their_label == label:
                                support[candidate, member, ARC] += prob
                                support[candidate, member, CHOSEN] += rank == 0
                        if (is_on_side or their_head >= 0) and base[their_label] == base[label]:
                            support[candidate, member, LABEL] += prob
            word += 1
