"""The graph parser's head: scores every arc, then decodes a tree."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from spacy_ensemble.blending.votes import Vote
from spacy_ensemble.decoding import decode, decode_padded
from spacy_ensemble.decoding.candidates import label_arcs, likely_arcs
from spacy_ensemble.decoding.marginals import tree_marginals
from spacy_ensemble.models.arc_layout import (
    describe_arcs,
    guide_arcs,
    padded_dependents,
    padded_heads,
    sibling_triples,
)
from spacy_ensemble.models.arc_scorers import (
    BiaffineScorer,
    DistanceScorer,
    LabelScorer,
    MLPScorer,
    SiblingScorer,
    head_loss,
)
from spacy_ensemble.models.encoding.encoder import Encoder
from spacy_ensemble.models.inputs import Inputs, Inventory, Targets, tensor, unpad
from spacy_ensemble.models.layers import Projection
from spacy_ensemble.models.onnx.tracing import Exportable, by_sentence, derived_by_sentence, padded

_SCORERS = {"biaffine": BiaffineScorer, "mlp": MLPScorer}
_LONGEST_WITH_SIBLINGS = 200  # sibling scores take n³ memory


@dataclass(frozen=True)
class GraphSettings:
    scorer: str = "biaffine"
    arc_width: int = 64
    label_width: int = 48
    sibling_width: int = 0
    decoder: str = "cle"
    marginals: bool = False


class GraphHead(Exportable):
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
        self.label_scorer = LabelScorer(settings.label_width, len(self.labels))
        self.distance = DistanceScorer(settings.arc_width)
        self.guide_bonus = nn.Parameter(torch.zeros(1))
        self.sibling_scorer = (
            SiblingScorer(encoder.width, settings.sibling_width) if settings.sibling_width else None
        )
        # The other scorers work in pieces whose size depends on the batch.
        self.is_exportable = settings.scorer == "biaffine" and self.sibling_scorer is None

    def score_arcs(self, words: torch.Tensor, inputs: Inputs) -> tuple[torch.Tensor, ...]:
        """`[sentence, word, head]`, then the two kinds of vector that `_score_labels` needs."""
        dependents, heads, *for_labels = self.projection(words).split(self._widths, dim=1)
        dependents = padded(dependents, padded_dependents, inputs)
        heads = padded(torch.cat([self.arc_root[0], heads]), padded_heads, inputs)
        scores = self.arc_scorer(dependents, heads) + self.distance.score(dependents, inputs)
        if inputs.guide is not None:
            bonus = 10 * self.guide_bonus
            scores = scores + derived_by_sentence(guide_arcs, inputs, words) * bonus
        return by_sentence(scores), *for_labels

    def loss(self, words: torch.Tensor, inputs: Inputs, targets: Targets) -> torch.Tensor:
        scores, *for_labels = self.score_arcs(words, inputs)
        dependents, heads, labels, weights = targets.weighted_arcs()
        arcs = (tensor(row, words) for row in describe_arcs(inputs, dependents, heads))
        (label_scores,) = self._score_labels(inputs, *for_labels, *arcs)
        losses = functional.cross_entropy(label_scores, tensor(labels, words), reduction="none")
        loss = losses @ tensor(weights, words) + head_loss(scores, inputs, targets)
        if self.sibling_scorer is not None:
            log_probs = unpad(scores.log_softmax(dim=2), inputs)
            loss = loss + self._hinge_loss(words, inputs, log_probs, targets.arcs.heads[:, 0])
        return loss

    def forward(self, words: torch.Tensor, inputs: Inputs) -> list[torch.Tensor]:
        scores, *for_labels = self.score_arcs(words, inputs)
        log_probs = scores.log_softmax(dim=2)
        for_siblings = () if self.sibling_scorer is None else self.sibling_scorer(words)
        return [log_probs, log_probs.exp(), *for_labels, *for_siblings]

    def decode(
        self, inputs: Inputs, scores: np.ndarray, probs: np.ndarray, *vectors: np.ndarray
    ) -> tuple[Vote, None]:
        for_labels, for_siblings = vectors[:2], vectors[2:]
        if self.settings.marginals:
            for sentence, n in enumerate(inputs.lengths):
                probs[sentence, :n, : n + 1] = tree_marginals(scores[sentence, :n, : n + 1])
            scores = probs
        if for_siblings:
            by_word = unpad(torch.from_numpy(scores), inputs).numpy()
            tree = self._decode_with_siblings(by_word, for_siblings, inputs)
        else:
            tree = decode_padded(scores, inputs.lengths, self.settings.decoder)
        dependents, heads, head_probs = likely_arcs(probs, inputs.lengths, tree)
        arcs = describe_arcs(inputs, dependents, heads)
        (label_scores,) = self.run(self._score_labels, inputs, *for_labels, *arcs)
        table = label_arcs(
            dependents, heads, head_probs, label_scores, self._root_labels, len(tree)
        )
        return Vote.from_table(table, self.labels), None

    def _score_labels(self, _: Inputs, *tensors: torch.Tensor) -> list[torch.Tensor]:
        as_dependent, as_head, dependents, head_rows, distances = tensors
        heads = functional.embedding(head_rows, torch.cat([self.label_root, as_head]))
        return [self.label_scorer(functional.embedding(dependents, as_dependent), heads, distances)]

    def _decode_with_siblings(
        self, scores: np.ndarray, vectors: Sequence, inputs: Inputs
    ) -> np.ndarray:
        trees = []
        for start, n in zip(inputs.starts, inputs.lengths, strict=True):
            siblings = None
            if n <= _LONGEST_WITH_SIBLINGS:
                parts = (torch.as_tensor(vector[start : start + n]).detach() for vector in vectors)
                siblings = SiblingScorer.all_triples(*parts).cpu().numpy()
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
            triples = tensor(sibling_triples(heads, inputs), words)
            head, inner, outer = (
                v.index_select(0, i) for v, i in zip(vectors, triples, strict=True)
            )
            arcs = log_probs.gather(1, tensor(heads.astype(np.int64), words)[:, None])
            return arcs.sum() + (head * inner * outer).sum()

        return 0.25 * (tree_score(rival) - tree_score(gold))
