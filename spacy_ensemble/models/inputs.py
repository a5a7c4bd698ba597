"""What networks read and learn from: sentences end to end, one entry for each word."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, wraps

import numpy as np
import torch

from spacy_ensemble.blending.votes import Vote
from spacy_ensemble.models.word_features import WordTypes
from spacy_ensemble.numbering import joined_ranges
from spacy_ensemble.treebank import ROOT_LABEL

WORDS_PER_BUCKET = 1024  # with padding; small enough for the activations to stay in cache
_LONGEST_KEPT = 80


@dataclass
class Inputs:
    lengths: np.ndarray
    types: WordTypes
    type_ids: np.ndarray
    # Predicted tags, and supertags or arcs of other members, by the name of the feature.
    categories: dict[str, list[str]] = field(default_factory=dict)
    guide: np.ndarray | None = None  # another parser's heads
    vectors: torch.Tensor | None = None  # from a transformer, a tok2vec layer or a vector table
    is_bucket: bool = False  # of a batch

    def __post_init__(self) -> None:
        self.is_one_sentence = len(self.lengths) == 1 and not self.is_bucket

    def __len__(self) -> int:
        return len(self.type_ids)

    @property
    def forms(self) -> list[str]:
        return list(map(self.types.forms.__getitem__, self.type_ids.tolist()))

    @cached_property
    def starts(self) -> np.ndarray:
        return self.lengths.cumsum() - self.lengths

    @cached_property
    def sentence_of_word(self) -> np.ndarray:
        return np.arange(len(self.lengths)).repeat(self.lengths)

    @cached_property
    def position_of_word(self) -> np.ndarray:
        """From 0, within its sentence."""
        places = np.arange(len(self))
        return places if len(self.lengths) == 1 else places - self.starts.repeat(self.lengths)

    @cached_property
    def padded_words(self) -> np.ndarray:
        """`[sentence, longest]`: each word's place in the batch, and 0 beyond a sentence's end."""
        steps = np.arange(self.lengths.max())
        return (self.starts[:, None] + steps) * (steps < self.lengths[:, None])

    def select(self, sentences: np.ndarray) -> tuple["Inputs", np.ndarray]:
        """Those sentences without their vectors, and where their words stand here."""
        lengths = self.lengths[sentences]
        words = joined_ranges(self.starts[sentences], lengths)
        part = Inputs(
            lengths,
            self.types,
            self.type_ids[words],
            {
                name: [tags[word] for word in words.tolist()]
                for name, tags in self.categories.items()
            },
            None if self.guide is None else self.guide[words],
            is_bucket=True,
        )
        return part, words


@dataclass(frozen=True)
class Targets:
    """A gold arc has probability 1, a teacher's arcs share theirs, and an open head has none."""

    arcs: Vote
    tags: np.ndarray  # places in the inventory; -1 for none
    supertags: np.ndarray

    def weighted_arcs(self) -> tuple[np.ndarray, ...]:
        """The word, head, label and probability of each arc that there is to learn."""
        words, _ = places = np.nonzero(self.arcs.probs)
        heads, labels = self.arcs.heads[places], self.arcs.labels[places]
        return (
            words.copy(),
            heads.astype(np.int64),
            labels.astype(np.int64),
            self.arcs.probs[places],
        )

    @classmethod
    def concatenate(cls, parts: Sequence["Targets"]) -> "Targets":
        return cls(
            Vote.concatenate([part.arcs for part in parts]),
            np.concatenate([part.tags for part in parts]),
            np.concatenate([part.supertags for part in parts]),
        )


@dataclass(frozen=True)
class Inventory:
    """The classes that a network tells apart."""

    labels: tuple[str, ...]
    tags: tuple[str, ...]  # UPOS, XPOS and FEATS, joined by tabs
    supertags: tuple[str, ...]

    def extended(self, other: "Inventory") -> "Inventory":
        """Old classes keep their places, so that their weights carry over."""
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return Inventory(*(tuple(dict.fromkeys([*old, *new])) for old, new in pairs))

    @property
    def root_mask(self) -> np.ndarray:
        return np.array([label == ROOT_LABEL for label in self.labels])


def length_buckets(
    lengths: np.ndarray, budget: int = WORDS_PER_BUCKET, most_padding: float = np.inf
) -> Iterator[np.ndarray]:
    """Sentence numbers in groups of similar length that fit `budget` words when padded."""
    order = np.argsort(-lengths, kind="stable")
    while len(order):
        longest = int(lengths[order[0]])
        padding = (longest - lengths[order[: max(1, budget // longest)]]).cumsum()
        size = padding.searchsorted(most_padding, side="right")
        yield order[:size]
        order = order[size:]


def by_lengths(derive: Callable[[Inputs], np.ndarray]) -> Callable[[Inputs], np.ndarray]:
    """For an array that depends on the sentences' lengths alone, and that nobody changes.

    It is kept for single short sentences, where making it would be much of the work.
    """
    kept: dict[int, np.ndarray] = {}

    @wraps(derive)
    def recall(inputs: Inputs) -> np.ndarray:
        length = len(inputs.type_ids)
        if len(inputs.lengths) > 1 or length > _LONGEST_KEPT:
            return derive(inputs)
        if length not in kept:
            kept[length] = derive(inputs)
        return kept[length]

    return recall


def padded_places(inputs: Inputs) -> np.ndarray:
    """Where each word lies in a flattened `[sentence, longest]`."""
    return inputs.sentence_of_word * inputs.padded_words.shape[1] + inputs.position_of_word


def unpad(padded: torch.Tensor, inputs: Inputs) -> torch.Tensor:
    rows = padded.flatten(0, 1)
    if len(rows) == len(inputs):
        return rows
    return rows.index_select(0, tensor(padded_places(inputs), padded))


def tensor(array: np.ndarray, beside: torch.Tensor) -> torch.Tensor:
    values = torch.from_numpy(array)
    return values if beside.is_cpu else values.to(beside.device, non_blocking=True)
