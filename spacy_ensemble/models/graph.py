"""The graph parser's head: scores every arc, then decodes a tree."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from spacy_ensemble.blending.votes import Vote
from spacy_ensemble.decoding import decode, decode_padded
from spacy_ensemble.decoding.candidates import label_arcs, likely_arcs
from spacy_ensemble.decoding.marginals import tree_marginals
from spacy_ensemble.decoding.rearrangement import neighbouring_siblings
from spacy_ensemble.models.arc_scorers import BiaffineScorer, LabelScorer, MLPScorer, SiblingScorer
from spacy_ensemble.models.encoder import Encoder
from spacy_ensemble.models.inputs import Inputs, Inventory, Targets, pad, tensor, unpad
from spacy_ensemble.models.layers import Projection

_SCORERS = {"biaffine": BiaffineScorer, "mlp": MLPScorer}
_DISTANCE_STEPS = np.array([1, 2, 3, 4, 5, 6, 8, 11, 15, 22, 32, 64])
_TO_ROOT, _TO_ITSELF = 0, len(_DISTANCE_STEPS) + 1
_DISTANCES = 2 * len(_DISTANCE_STEPS) + 2
_EXCLUDED = -1e4
_LONGEST_WITH_SIBLINGS = 200  # sibling scores take n³ memory
_LONGEST_CACHED = 128


@dataclass(frozen=True)
class GraphSettings:
    scorer: str = "biaffine"
    arc_width: int = 64
    label_width: int = 48
    sibling_width: int = 0
    decoder: str = "cle"
    marginals: bool = False


class GraphHead(nn.Module):
    def __init__(self, settings: GraphSettings, encoder: Encoder, inventory: Inventory) -> None:
        super().__init__()
        self.settings = settings
        self.labels = inventory.labels
        self._root_labels = inventory.root_mask
        self._widths = [settings.arc_width] * 2 + [settings.label_width] * 2
        self.projection = Projection(encoder.width, sum(self._widths), encoder.output_bound)
        self.arc_root = nn.Parameter(0.1 * torch.randn(1, 1, settings.arc_width))
        self.label_root = nn.Parameter(0.1 * torch.randn(1, settings.label_width))
        self.arc_scorer = _SCORERS[settings.scorer](settings.arc_width)
        self.label_scorer = LabelScorer(settings.label_width, len(self.labels), _DISTANCES)
        # Each word has its own preference for distances.
        self.distance = nn.Linear(settings.arc_width, _DISTANCES)
        self.guide_bonus = nn.Parameter(torch.zeros(1))
        self.sibling_scorer = (
            SiblingScorer(encoder.width, settings.sibling_width) if settings.sibling_width else None
        )

    def score_arcs(self, words: torch.Tensor, inputs: Inputs) -> tuple[torch.Tensor, tuple]:
        """`[sentence, word, head]`, and the vectors that `_score_labels` needs."""
        dependents, heads, *for_labels = self.projection(words).split(self._widths, dim=1)
        dependents = pad(dependents, inputs)
        sentences, longest, _ = dependents.shape
        heads = torch.cat([self.arc_root.expand(sentences, 1, -1), pad(heads, inputs)], dim=1)
        distances = tensor(_distance_table(longest), words)
        scores = self.arc_scorer(dependents, heads)
        scores = scores + self.distance(dependents).gather(2, distances.expand(sentences, -1, -1))
        if inputs.guide is not None:
            guide = pad(tensor(inputs.guide, words), inputs)[:, :, None]
            scores = scores + 10 * self.guide_bonus * (guide == torch.arange(longest + 1).to(guide))
        excluded = distances == _TO_ITSELF
        if sentences > 1:
            beyond_end = np.arange(longest + 1) > inputs.lengths[:, None, None]
            excluded = excluded | tensor(beyond_end, words)
        return scores.masked_fill(excluded, _EXCLUDED), tuple(for_labels)

    def loss(self, words: torch.Tensor, inputs: Inputs, targets: Targets) -> torch.Tensor:
        scores, for_labels = self.score_arcs(words, inputs)
        dependents, columns = np.nonzero(targets.arcs.probs)
        heads = targets.arcs.heads[dependents, columns].astype(np.int64)
        labels = targets.arcs.labels[dependents, columns].astype(np.int64)
        log_probs = unpad(scores.log_softmax(dim=2), inputs)
        label_scores = self._score_labels(for_labels, inputs, dependents, heads)
        losses = functional.cross_entropy(label_scores, tensor(labels, words), reduction="none")
        losses = losses - log_probs[tensor(dependents, words), tensor(heads, words)]
        loss = losses @ tensor(targets.arcs.probs[dependents, columns], words)
        if self.sibling_scorer is not None:
            loss = loss + self._hinge_loss(words, inputs, log_probs, targets.arcs.heads[:, 0])
        return loss

    def predict(self, words: torch.Tensor, inputs: Inputs) -> tuple[Vote, None]:
        scores, for_labels = self.score_arcs(words, inputs)
        log_probs = scores.log_softmax(dim=2)
        probs = log_probs.exp().cpu().numpy()
        arc_scores = log_probs.cpu().numpy()
        if self.settings.marginals:
            for sentence, n in enumerate(inputs.lengths):
                probs[sentence, :n, : n + 1] = tree_marginals(arc_scores[sentence, :n, : n + 1])
            arc_scores = probs
        if self.sibling_scorer is None:
            tree = decode_padded(arc_scores, inputs.lengths, self.settings.decoder)
        else:
            by_word = unpad(torch.from_numpy(arc_scores), inputs).numpy()
            tree = self._decode_with_siblings(by_word, self.sibling_scorer(words), inputs)
        dependents, heads, head_probs = likely_arcs(probs, inputs.lengths, tree)
        label_scores = self._score_labels(for_labels, inputs, dependents, heads).cpu().numpy()
        table = label_arcs(dependents, heads, head_probs, label_scores, self._root_labels)
        return Vote.from_table(table, self.labels), None

    def _score_labels(
        self, vectors: tuple, inputs: Inputs, dependents: np.ndarray, heads: np.ndarray
    ) -> torch.Tensor:
        as_dependent, as_head = vectors
        position = inputs.position_of_word[dependents]
        head_rows = np.where(heads > 0, dependents - position + heads, 0)
        return self.label_scorer(
            as_dependent.index_select(0, tensor(dependents, as_head)),
            torch.cat([self.label_root, as_head]).index_select(0, tensor(head_rows, as_head)),
            tensor(_distance_class(position + 1, heads), as_head),
        )

    def _decode_with_siblings(
        self, scores: np.ndarray, vectors: tuple, inputs: Inputs
    ) -> np.ndarray:
        trees = []
        for start, n in zip(inputs.starts, inputs.lengths, strict=True):
            siblings = None
            if n <= _LONGEST_WITH_SIBLINGS:
                own = (vector[start : start + n].detach() for vector in vectors)
                siblings = SiblingScorer.all_triples(*own).cpu().numpy()
            trees.append(
                decode(scores[start : start + n, : n + 1], self.settings.decoder, siblings)
            )
        return np.concatenate(trees)

    def _hinge_loss(
        self, words: torch.Tensor, inputs: Inputs, log_probs: torch.Tensor, gold: np.ndarray
    ) -> torch.Tensor:
        """The gold tree should beat every other by one point for each wrong head."""
        assert self.sibling_scorer is not None
        vectors = self.sibling_scorer(words)
        with_cost = log_probs.detach().cpu().numpy().copy()
        with_cost[np.arange(len(gold)), gold] -= 1
        rival = self._decode_with_siblings(with_cost, vectors, inputs)
        gold = np.where(gold >= 0, gold, rival)

        def tree_score(heads: np.ndarray) -> torch.Tensor:
            triples = tensor(_sibling_triples(heads, inputs), words)
            head, inner, outer = (
                v.index_select(0, i) for v, i in zip(vectors, triples, strict=True)
            )
            arcs = log_probs.gather(1, tensor(heads.astype(np.int64), words)[:, None])
            return arcs.sum() + (head * inner * outer).sum()

        return 0.25 * (tree_score(rival) - tree_score(gold))


def _sibling_triples(heads: np.ndarray, inputs: Inputs) -> np.ndarray:
    """`[3, triples]`: head, inner and outer sibling, as places among all the words."""
    triples = []
    for start, n in zip(inputs.starts.tolist(), inputs.lengths.tolist(), strict=True):
        own = heads[start : start + n]
        for word, head in enumerate(own.tolist()):
            if head and (inner := neighbouring_siblings(own, word, head - 1)[0]) >= 0:
                triples.append((start + head - 1, start + inner, start + word))
    return np.array(triples, np.int64).reshape(-1, 3).T.copy()


def _distance_class(dependents: np.ndarray, heads: np.ndarray) -> np.ndarray:
    gap = heads - dependents
    size = _DISTANCE_STEPS.searchsorted(np.abs(gap), side="right")
    return np.where(heads == 0, _TO_ROOT, _TO_ITSELF + np.sign(gap) * size)


def _distance_table(n: int) -> np.ndarray:
    return (_make_distance_table if n <= _LONGEST_CACHED else _make_distance_table.__wrapped__)(n)


@lru_cache(maxsize=_LONGEST_CACHED)
def _make_distance_table(n: int) -> np.ndarray:
    return _distance_class(np.arange(1, n + 1)[:, None], np.arange(n + 1))
