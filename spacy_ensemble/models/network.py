"""A member's whole network: an encoder, a tagger on its first layer, and a head on its last."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import nn

from spacy_ensemble.blending.votes import Vote
from spacy_ensemble.models.encoder import Encoder
from spacy_ensemble.models.graph import GraphHead, GraphSettings
from spacy_ensemble.models.inputs import Inputs, Inventory, Targets, length_buckets
from spacy_ensemble.models.tagging import (
    ComposedClassifier,
    SupertagHead,
    SupertagSettings,
    tag_parts,
)
from spacy_ensemble.models.transition import TransitionHead, TransitionSettings

HeadSettings = GraphSettings | TransitionSettings | SupertagSettings

_HEADS = {GraphSettings: GraphHead, TransitionSettings: TransitionHead, SupertagSettings: SupertagHead}
_TAGGER_WIDTH = 48
_TRAINING_BUDGET = 2048


@dataclass(frozen=True)
class Prediction:
    vote: Vote
    tags: np.ndarray | None = None  # places in the inventory
    supertags: np.ndarray | None = None


class Network(nn.Module):
    """What a member needs of its model. Subclasses see sentences of similar length."""

    def learn(self, inputs: Inputs, targets: Targets) -> float:
        """Gather the gradient of the mean loss for a word, and return the summed loss."""
        total = 0.0
        for sentences in length_buckets(inputs.lengths, _TRAINING_BUDGET):
            part, words = inputs.select(sentences)
            own = Targets(targets.arcs[words], targets.tags[words], targets.supertags[words])
            loss = self.loss(part, own)
            if loss.requires_grad:
                (loss / len(inputs.forms)).backward()
            total += loss.item()
        return total

    def predict(self, inputs: Inputs, with_tags: bool) -> Prediction:
        if len(inputs.lengths) == 1:
            return self.predict_bucket(inputs, with_tags)
        parts, places = [], []
        for sentences in length_buckets(inputs.lengths):
            part, words = inputs.select(sentences)
            parts.append(self.predict_bucket(part, with_tags))
            places.append(words)
        order = np.argsort(np.concatenate(places))

        def in_order(arrays: list) -> np.ndarray | None:
            return None if arrays[0] is None else np.concatenate(arrays)[order]

        return Prediction(
            Vote.concatenate([part.vote for part in parts])[order],
            in_order([part.tags for part in parts]),
            in_order([part.supertags for part in parts]),
        )

    def loss(self, inputs: Inputs, targets: Targets) -> torch.Tensor:
        raise NotImplementedError

    def predict_bucket(self, inputs: Inputs, with_tags: bool) -> Prediction:
        raise NotImplementedError


class NeuralNetwork(Network):
    def __init__(self, encoder: Encoder, head: HeadSettings, inventory: Inventory) -> None:
        super().__init__()
        self.encoder = encoder
        self.head = _HEADS[type(head)](head, encoder.width, inventory)
        # Learning tags helps a parser even when it does not write them.
        self.tagger = (
            ComposedClassifier(encoder.width, _TAGGER_WIDTH, inventory.tags, tag_parts)
            if inventory.tags
            else None
        )

    def loss(self, inputs: Inputs, targets: Targets) -> torch.Tensor:
        first, last = self.encoder(inputs)
        loss = self.head.loss(last, inputs, targets)
        return loss if self.tagger is None else loss + self.tagger.loss(first, targets.tags)

    def predict_bucket(self, inputs: Inputs, with_tags: bool) -> Prediction:
        first, last = self.encoder(inputs)
        vote, supertags = self.head.predict(last, inputs)
        tags = None
        if with_tags and self.tagger is not None:
            tags = self.tagger(first).cpu().numpy().argmax(axis=1)
        return Prediction(vote, tags, supertags)
