"""The oracle's configurations for a batch of gold trees, in either direction."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from spacy_ensemble.blending.votes import Vote
from spacy_ensemble.decoding import decode_sparse
from spacy_ensemble.models.inputs import Inputs
from spacy_ensemble.transitions.features import category_slots, replay
from spacy_ensemble.transitions.oracle import oracle
from spacy_ensemble.treebank import NO_HEAD

FIRST_WORD_ROW = 2  # after ROOT and "no word"


@dataclass(frozen=True)
class Steps:
    rows: np.ndarray  # [steps, positions]: ROOT, "no word", or a word of the batch
    categories: np.ndarray  # [steps, category slots]
    legal: np.ndarray  # [steps, actions]
    actions: np.ndarray
    labels: np.ndarray  # of the arc that the step makes, else -1


class Direction:
    """The order in which a parser reads. Each method is its own inverse."""

    def __init__(self, inputs: Inputs, reverse: bool) -> None:
        self.reverse, self._inputs = reverse, inputs
        if reverse:
            self._sizes = inputs.lengths.repeat(inputs.lengths)

    @cached_property
    def order(self) -> np.ndarray:
        order = np.arange(len(self._inputs))
        if self.reverse:
            order += self._sizes - 1 - 2 * self._inputs.position_of_word
        return order

    def heads(self, heads: np.ndarray | None) -> np.ndarray:
        if heads is None:
            return np.empty(0, np.int32)
        if self.reverse:
            sizes = self._sizes if heads.ndim == 1 else self._sizes[:, None]
            heads = np.where(heads > 0, sizes + 1 - heads, heads)[self.order]
        return np.ascontiguousarray(heads, np.int32)

    def vote(self, vote: Vote) -> Vote:
        if not self.reverse:
            return vote
        order = self.order
        return Vote(self.heads(vote.heads), vote.labels[order], vote.probs[order], vote.label_names)


def oracle_steps(inputs: Inputs, gold: Vote, direction: Direction, positions: np.ndarray) -> Steps:
    """Rows refer to the words in reading order."""
    gold = direction.vote(gold)
    parts = zip(
        *_sentence_steps(inputs, gold, direction.heads(inputs.guide), positions), strict=True
    )
    return Steps(*(np.concatenate(part) for part in parts))


def _sentence_steps(
    inputs: Inputs, gold: Vote, guide: np.ndarray, positions: np.ndarray
) -> Iterator[tuple[np.ndarray, ...]]:
    heads, labels = gold.heads[:, 0].copy(), gold.labels[:, 0].copy()
    is_open, slots = heads == NO_HEAD, category_slots(positions)
    if is_open.any():
        # A partial tree is completed with short arcs; steps that rest on those teach nothing.
        offsets = np.append(0, np.cumsum(~is_open))
        known = heads[~is_open]
        heads = decode_sparse(inputs.lengths, offsets, known, np.ones(len(known)), "cle")
    for start, n in zip(inputs.starts.tolist(), inputs.lengths.tolist(), strict=True):
        span = slice(start, start + n)
        actions = oracle(heads[span])
        words, categories, legal, attached = replay(
            actions, labels[span], positions, guide[span], len(gold.label_names), slots
        )
        rows = np.array([0, *range(FIRST_WORD_ROW + start, FIRST_WORD_ROW + start + n), 1])[words]
        step_labels = np.where(attached > 0, labels[span][attached - 1], -1)
        steps = rows, categories, legal, actions, step_labels
        if is_open[span].any():
            unsure = np.array([False, *is_open[span], False])
            makes_known_arc = (attached > 0) & ~unsure[attached]
            kept = makes_known_arc | ~unsure[words[:, :2]].any(axis=1)
            steps = tuple(array[kept] for array in steps)
        yield steps
