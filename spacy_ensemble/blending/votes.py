"""What members say about a run of sentences."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from spacy_ensemble.numbering import numbered
from spacy_ensemble.treebank import NO_HEAD, Column, Sentence
from spacy_ensemble.treebank.sentence import column_of, with_ud_root

# A supertagger knows on which side the head lies, but not which word it is.
SOMEWHERE_LEFT = -2
SOMEWHERE_RIGHT = -3


@dataclass(slots=True)
class Vote:
    """One member's candidates for each word. Column 0 is its choice; `NO_HEAD` pads the rest."""

    heads: np.ndarray  # [words, candidates]
    labels: np.ndarray  # [words, candidates], places in `label_names`
    probs: np.ndarray  # [words, candidates], of head and label together; 1 for a plain vote
    label_names: tuple[str, ...]

    @classmethod
    def from_tree(
        cls, heads: Sequence[int], labels: Sequence[str], probs: Sequence[float] | None = None
    ) -> "Vote":
        names, places = numbered(labels, np.int32)
        return cls(
            np.fromiter(heads, np.int32, len(heads)).reshape(-1, 1),
            places.reshape(-1, 1),
            np.array(np.ones(len(heads)) if probs is None else probs, np.float32).reshape(-1, 1),
            tuple(names),
        )

    @classmethod
    def from_table(cls, table: Sequence[np.ndarray], label_names: tuple[str, ...]) -> "Vote":
        heads, labels, probs = table
        return cls(heads, labels, probs, label_names)

    @classmethod
    def from_sentences(cls, sentences: Sequence[Sentence]) -> "Vote":
        cells = column_of(sentences, Column.HEAD)
        number = {cell: NO_HEAD if cell == "_" else int(cell) for cell in set(cells)}
        return cls.from_tree(
            list(map(number.__getitem__, cells)),
            with_ud_root(column_of(sentences, Column.DEPREL)),
        )

    @classmethod
    def concatenate(cls, votes: Sequence["Vote"]) -> "Vote":
        if len(votes) == 1:
            return votes[0]
        names, width = votes[0].label_names, votes[0].heads.shape[1]
        if any(vote.label_names != names or vote.heads.shape[1] != width for vote in votes):
            names = label_union(votes)
            width = max(vote.heads.shape[1] for vote in votes)
            votes = [vote.relabelled(names).widened(width) for vote in votes]
        return cls(
            np.concatenate([vote.heads for vote in votes]),
            np.concatenate([vote.labels for vote in votes]),
            np.concatenate([vote.probs for vote in votes]),
            names,
        )

    def __len__(self) -> int:
        return len(self.heads)

    def __getitem__(self, words: slice | np.ndarray) -> "Vote":
        return Vote(self.heads[words], self.labels[words], self.probs[words], self.label_names)

    @property
    def tree_heads(self) -> list[int]:
        return self.heads[:, 0].tolist()

    @property
    def tree_labels(self) -> list[str]:
        return list(map(self.label_names.__getitem__, self.labels[:, 0].tolist()))

    @property
    def tree_arcs(self) -> list[tuple[int, str]]:
        return list(zip(self.tree_heads, self.tree_labels, strict=True))

    @property
    def names_heads(self) -> bool:
        """False for a supertagger's vote."""
        return min(self.heads[:, 0].tolist(), default=0) >= NO_HEAD

    @property
    def is_known(self) -> np.ndarray:
        """For each word, whether it has a head."""
        return self.heads[:, 0] != NO_HEAD

    @property
    def is_plain(self) -> bool:
        """Whether it comes without probabilities, as from a file."""
        return self.heads.shape[1] == 1 and bool((self.probs[self.is_known] == 1).all())

    def as_plain(self) -> "Vote":
        sure = np.ones((len(self), 1), np.float32)
        return Vote(self.heads[:, :1], self.labels[:, :1], sure, self.label_names)

    def relabelled(self, names: tuple[str, ...]) -> "Vote":
        if names[: len(self.label_names)] == self.label_names:
            return Vote(self.heads, self.labels, self.probs, names)
        place = {name: index for index, name in enumerate(names)}
        table = np.array([place[name] for name in self.label_names], np.int32)
        return replace(self, labels=table[self.labels], label_names=names)

    def widened(self, width: int) -> "Vote":
        missing = width - self.heads.shape[1]
        if not missing:
            return self
        padding = ((0, 0), (0, missing))
        heads = np.pad(self.heads, padding, constant_values=NO_HEAD)
        return Vote(
            heads, np.pad(self.labels, padding), np.pad(self.probs, padding), self.label_names
        )


def label_union(votes: Iterable[Vote]) -> tuple[str, ...]:
    return tuple(sorted(set().union(*{vote.label_names for vote in votes})))


@dataclass
class Ballot:
    """All members' votes on the same sentences."""

    lengths: np.ndarray  # words in each sentence
    votes: dict[str, Vote]
    tags: Sequence[str] | None = None  # predicted UPOS, never gold
    forms: Sequence[str] | None = None

    def select(self, sentences: np.ndarray) -> "Ballot":
        """The part that a mask over the sentences keeps."""
        words = np.flatnonzero(np.repeat(sentences, self.lengths))
        return Ballot(
            self.lengths[sentences],
            {name: vote[words] for name, vote in self.votes.items()},
            *(c and [c[word] for word in words.tolist()] for c in (self.tags, self.forms)),
        )

    def among(self, members: Iterable[str]) -> "Ballot":
        return replace(self, votes={name: self.votes[name] for name in members})

    def in_any_word(self, words: np.ndarray) -> np.ndarray:
        """From a mask over the words to one over the sentences."""
        return np.logical_or.reduceat(words, self.lengths.cumsum() - self.lengths)

    def abstaining(self, words: np.ndarray) -> "Ballot":
        """With no vote on the words of a mask."""
        votes = {
            name: replace(vote, heads=np.where(words[:, None], NO_HEAD, vote.heads))
            for name, vote in self.votes.items()
        }
        return replace(self, votes=votes)

    def with_plain(self, members: Iterable[str]) -> "Ballot":
        """These members' choices count as 1, and their other candidates not at all."""
        return replace(self, votes=self.votes | {m: self.votes[m].as_plain() for m in members})

    def levelled(self) -> "Ballot":
        """A vote with no probability would outweigh any that has one, so beside it all are plain.

        Each sentence is judged alone, so that its tree does not depend on its batch.
        """
        narrow = [vote for vote in self.votes.values() if vote.heads.shape[1] == 1]
        if not narrow or all(vote.is_plain for vote in self.votes.values()):
            return self
        has_plain_vote = np.zeros(len(self.lengths), bool)
        for vote in narrow:
            has_doubt = self.in_any_word(vote.is_known & (vote.probs[:, 0] < 1))
            has_plain_vote |= self.in_any_word(vote.is_known) & ~has_doubt
        if not has_plain_vote.any():
            return self
        words = has_plain_vote.repeat(self.lengths)[:, None]
        votes = {
            name: replace(vote, probs=np.where(words, _first_only(vote.probs), vote.probs))
            for name, vote in self.votes.items()
        }
        return replace(self, votes=votes)


def _first_only(probs: np.ndarray) -> np.ndarray:
    return np.eye(1, probs.shape[1], dtype=probs.dtype)
