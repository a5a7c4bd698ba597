"""A member's whole network: an encoder, a tagger, and a head on its last layer."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import nn

from spacy_ensemble.blending.votes import Vote
from spacy_ensemble.models.encoding.encoder import Encoder, States
from spacy_ensemble.models.encoding.perturbation import worst_direction
from spacy_ensemble.models.encoding.renaming import Renaming
from spacy_ensemble.models.encoding.substitution import Substitution
from spacy_ensemble.models.heads.graph import GraphHead, GraphSettings
from spacy_ensemble.models.heads.tagging import (
    ComposedClassifier,
    SupertagHead,
    SupertagSettings,
    supertag_parts,
    tag_parts,
)
from spacy_ensemble.models.heads.transition import TransitionHead, TransitionSettings
from spacy_ensemble.models.inputs import (
    WORDS_PER_BUCKET,
    Inputs,
    Inventory,
    Targets,
    length_buckets,
    tensor,
)
from spacy_ensemble.models.layers import Projection
from spacy_ensemble.models.onnx.tracing import Exportable
from spacy_ensemble.models.word_features import WordTypes

HeadSettings = GraphSettings | TransitionSettings | SupertagSettings

_HEADS = {
    GraphSettings: GraphHead,
    TransitionSettings: TransitionHead,
    SupertagSettings: SupertagHead,
}
_TAGGER_WIDTH = 48
_TRAINING_BUDGET = 1500
_MOST_PADDING = 60  # in words: what one more bucket costs


@dataclass
class Prediction:
    vote: Vote | None
    tags: np.ndarray | None = None  # places in the inventory
    supertags: np.ndarray | None = None


class Network(nn.Module):
    """What a member needs of its model. Subclasses see sentences of similar length."""

    def learn(self, inputs: Inputs, targets: Targets) -> float:
        """Gather the gradient of the mean loss for a word, and return the summed loss."""
        return self._learn_from(self.embed(inputs), inputs, targets)

    def predict(self, inputs: Inputs, with_tags: bool) -> Prediction:
        if inputs.is_one_sentence:
            return self.predict_bucket(self.embed(inputs), inputs, with_tags)
        if self.training or inputs.categories or inputs.vectors is not None:
            vectors, rows = self.embed(inputs), np.arange(len(inputs))
        else:  # a word's vector depends on its form alone
            vectors = self.embed(replace(inputs, type_ids=np.arange(len(inputs.types.forms))))
            rows = inputs.type_ids
        take: Any = vectors.__getitem__
        if vectors.is_cpu:  # numpy is quicker
            take = partial(vectors.numpy(force=True).take, axis=0)
        # All are laid out first, since each run of the network empties the processor's cache.
        groups = length_buckets(inputs.lengths, WORDS_PER_BUCKET, _MOST_PADDING)
        buckets, places = zip(*map(inputs.select, groups), strict=True)
        parts = [
            self.predict_bucket(take(rows[words]), bucket, with_tags)
            for bucket, words in zip(buckets, places, strict=True)
        ]
        order = np.empty(len(inputs), np.int64)
        order[np.concatenate(places)] = np.arange(len(inputs))
        votes = [part.vote for part in parts if part.vote is not None]

        def in_order(arrays: list) -> np.ndarray | None:
            return None if arrays[0] is None else np.concatenate(arrays)[order]

        return Prediction(
            Vote.concatenate(votes)[order] if votes else None,
            in_order([part.tags for part in parts]),
            in_order([part.supertags for part in parts]),
        )

    def needs_torch(self, inputs: Inputs, with_tags: bool) -> bool:
        """If not, `predict_without_torch` can stand in for `predict`."""
        return True

    def trace(self) -> None:
        """Say before training if the network will have to run in torch."""

    def embed(self, inputs: Inputs) -> torch.Tensor:
        """A row for each word of the whole batch: all that needs no context."""
        raise NotImplementedError

    def loss(self, words: torch.Tensor, inputs: Inputs, targets: Targets) -> torch.Tensor:
        raise NotImplementedError

    def predict_bucket(self, words: torch.Tensor, inputs: Inputs, with_tags: bool) -> Prediction:
        """On the CPU, `words` may be a numpy array."""
        raise NotImplementedError

    def _learn_from(
        self, vectors: torch.Tensor, inputs: Inputs, targets: Targets, share: float = 1.0
    ) -> float:
        loss: Any = 0
        for part, words in map(inputs.select, length_buckets(inputs.lengths, _TRAINING_BUDGET)):
            wanted = Targets(targets.arcs[words], targets.tags[words], targets.supertags[words])
            loss = loss + self.loss(vectors.index_select(0, tensor(words, vectors)), part, wanted)
        if loss.requires_grad:
            (loss * share / len(inputs)).backward()
        return loss.item()


class NeuralNetwork(Network, Exportable):
    def __init__(self, encoder: Encoder, head: HeadSettings, inventory: Inventory) -> None:
        super().__init__()
        self.encoder = encoder
        self._variations: list[Substitution | Renaming] = []
        if rate := encoder.settings.substitution:
            self._variations.append(Substitution(rate))
        if rate := encoder.settings.renaming:
            self._variations.append(Renaming(rate, inventory.tags))
        # A supertagger that saw no trees is just a tagger.
        has_head = inventory.supertags or not isinstance(head, SupertagSettings)
        self.head = _HEADS[type(head)](head, encoder, inventory) if has_head else None
        self.is_exportable = getattr(self.head, "is_exportable", True)
        # Learning tags helps a parser even when it does not write them, unless it reads them.
        reads_tags = {"upos", "tag"} & set(encoder.settings.features)
        tagger_reads = encoder.first_width + encoder.width * encoder.settings.deep_tagger
        self.tagger = (
            ComposedClassifier(
                Projection(tagger_reads, _TAGGER_WIDTH, encoder.output_bound),
                inventory.tags,
                tag_parts,
            )
            if inventory.tags and not reads_tags
            else None
        )
        self.supertagger = None  # only teaches the encoder
        if encoder.settings.supertag_loss and inventory.supertags:
            self.supertagger = ComposedClassifier(
                Projection(encoder.first_width, _TAGGER_WIDTH, None),
                inventory.supertags,
                supertag_parts,
            )

    def learn(self, inputs: Inputs, targets: Targets) -> float:
        varied = inputs
        for vary in self._variations:
            varied = vary(varied, targets)
        if not self.encoder.perturbation:
            return super().learn(varied, targets)
        embedded = self.embed(varied)
        words = embedded.detach().requires_grad_()  # both passes share the way back to the tables
        loss = self._learn_from(words, varied, targets, share=0.5)
        if words.grad is not None:
            shift = self.encoder.perturbation * worst_direction(words.grad, varied)
            self._learn_from(words + shift, varied, targets, share=0.5)
            if embedded.requires_grad:
                embedded.backward(words.grad)
        return loss

    def needs_torch(self, inputs: Inputs, with_tags: bool) -> bool:
        is_plain = inputs.is_one_sentence and inputs.vectors is None
        method = self._score_tags_too if with_tags else self._score
        return not (is_plain and self.is_traced_for_one_sentence(method))

    def predict_without_torch(self, inputs: Inputs, with_tags: bool) -> Prediction:
        """For one sentence, merely calling into torch is a sixth of the time."""
        words: Any = self.encoder.embed_without_torch(inputs)
        return self.predict_bucket(words, inputs, with_tags)

    def trace(self) -> None:
        device = next(self.parameters()).device
        sample = Inputs(np.array([2, 1]), WordTypes(["a"]), np.zeros(3, int))
        with torch.inference_mode():
            words = torch.zeros(len(sample), self.encoder.input_width, device=device)
            self.predict_bucket(words, sample, with_tags=True)
        self.eval()  # drops the traces: their weights are untrained, and they saw no guide

    def embed(self, inputs: Inputs) -> torch.Tensor:
        return self.encoder.embed(inputs)

    def loss(self, words: torch.Tensor, inputs: Inputs, targets: Targets) -> torch.Tensor:
        states = self.encoder(words, inputs)
        loss = self.encoder.loss(states, inputs, targets)
        if self.head is not None:
            loss = loss + self.head.loss(states.last, inputs, targets)
        if self.supertagger is not None:
            before_attention = states.last[:, : self.encoder.first_width]
            of_supertags = self.supertagger.loss(before_attention, targets.supertags)
            loss = loss + self.encoder.settings.supertag_loss * of_supertags
        if self.tagger is not None:
            of_tags = self.tagger.loss(self._for_tagger(states), targets.tags)
            loss = loss + self.encoder.settings.tag_loss * of_tags
        return loss

    def predict_bucket(self, words: torch.Tensor, inputs: Inputs, with_tags: bool) -> Prediction:
        head, tags = self.head, None
        if with_tags and self.tagger is not None:
            tag_scores, *scores = self.run(self._score_tags_too, inputs, words)
            tags = tag_scores.argmax(axis=1)
        elif head is not None:
            scores = list(self.run(self._score, inputs, words))
        vote, supertags = (None, None) if head is None else head.decode(inputs, *scores)
        return Prediction(vote, tags, supertags)

    def _score(self, inputs: Inputs, words: torch.Tensor) -> list[torch.Tensor]:
        assert self.head is not None
        return self.head(self.encoder(words, inputs).last, inputs)

    def _score_tags_too(self, inputs: Inputs, words: torch.Tensor) -> list[torch.Tensor]:
        assert self.tagger is not None
        states = self.encoder(words, inputs)
        of_head = () if self.head is None else self.head(states.last, inputs)
        return [self.tagger(self._for_tagger(states)), *of_head]

    def _for_tagger(self, states: States) -> torch.Tensor:
        if self.encoder.settings.deep_tagger:
            return torch.cat([states.first, states.last], dim=1)
        return states.first
