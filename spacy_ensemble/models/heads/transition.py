"""The transition parser's head: a feed-forward network over the words of a configuration."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from spacy_ensemble.blending.votes import Vote
from spacy_ensemble.models.encoding.encoder import Encoder
from spacy_ensemble.models.heads.transition_steps import Direction, Steps, oracle_steps
from spacy_ensemble.models.inputs import Inputs, Inventory, Targets, by_lengths, tensor
from spacy_ensemble.models.layers import Projection
from spacy_ensemble.models.onnx.tracing import derived
from spacy_ensemble.transitions import scoring, search
from spacy_ensemble.transitions.features import FEATURE_SETS, category_count, compile_positions
from spacy_ensemble.transitions.system import ACTIONS, RIGHT_ARC

_ACTIVATIONS = {"relu": scoring.RELU, "cube": scoring.CUBE}


@dataclass(frozen=True)
class TransitionSettings:
    features: str = "minimal"
    hidden_width: int = 96
    activation: str = "relu"
    reverse: bool = False
    beam_width: int = 1
    hide: str | None = None  # a position that the encoder must not see


class TransitionHead(nn.Module):
    def __init__(
        self, settings: TransitionSettings, encoder: Encoder, inventory: Inventory
    ) -> None:
        super().__init__()
        self.settings = settings
        self.labels = inventory.labels
        self.positions = compile_positions(FEATURE_SETS[settings.features])
        self._root_labels = inventory.root_mask
        self._scorer: scoring.Scorer | None = None
        hidden, slots = settings.hidden_width, len(self.positions)
        # The first layer is applied to each word once, not to each configuration.
        self.projection = Projection(encoder.width, slots * hidden, encoder.output_bound)
        self.projection.linear.weight.data /= (slots / 3) ** 0.5
        self.root_and_no_word = nn.Parameter(0.1 * torch.randn(2, slots, hidden))
        categories = category_count(self.positions, len(self.labels))
        self.categories = nn.Parameter(0.02 * torch.randn(categories, hidden))
        self.action_output = nn.Linear(hidden, len(ACTIONS))
        self.left_labels = nn.Linear(hidden, len(self.labels))
        self.right_labels = nn.Linear(hidden, len(self.labels))

    def hidden(self, word_vectors: torch.Tensor, steps: Steps) -> torch.Tensor:
        slots = len(self.positions)
        rows = tensor((steps.rows * slots + np.arange(slots)).ravel(), word_vectors)
        total = word_vectors.flatten(0, 1).index_select(0, rows).unflatten(0, (-1, slots)).sum(1)
        categories = self.categories.index_select(0, tensor(steps.categories.ravel(), total))
        total = total + categories.unflatten(0, steps.categories.shape).sum(1)
        return total**3 if self.settings.activation == "cube" else total.relu()

    def forward(self, words: torch.Tensor, inputs: Inputs) -> list[torch.Tensor]:
        if self.settings.reverse:
            words = functional.embedding(derived(_right_to_left, inputs, words), words)
        return [self.word_vectors(words)]

    def word_vectors(self, words: torch.Tensor) -> torch.Tensor:
        """From the encoder's vectors, in reading order."""
        vectors = self.projection(words).view(-1, *self.root_and_no_word.shape[1:])
        return torch.cat([self.root_and_no_word, vectors])

    def loss(self, words: torch.Tensor, inputs: Inputs, targets: Targets) -> torch.Tensor:
        direction = Direction(inputs, self.settings.reverse)
        steps = oracle_steps(inputs, targets.arcs, direction, self.positions)
        return self.step_loss(self.hidden(self(words, inputs)[0], steps), steps)

    def step_loss(self, hidden: torch.Tensor, steps: Steps) -> torch.Tensor:
        actions = tensor(steps.actions.astype(np.int64), hidden)
        scores = self.action_output(hidden).masked_fill(tensor(~steps.legal, hidden), -1e4)
        loss = functional.cross_entropy(scores, actions, reduction="sum")
        for output, is_right in ((self.left_labels, False), (self.right_labels, True)):
            arcs = np.flatnonzero((steps.labels >= 0) & ((steps.actions == RIGHT_ARC) == is_right))
            scores = output(hidden.index_select(0, tensor(arcs, hidden)))
            labels = tensor(steps.labels[arcs].astype(np.int64), hidden)
            loss = loss + functional.cross_entropy(scores, labels, reduction="sum")
        return loss

    def decode(self, inputs: Inputs, word_vectors: np.ndarray) -> tuple[Vote, None]:
        direction = Direction(inputs, self.settings.reverse)
        scorer = self.scorer(word_vectors)
        guide = direction.heads(inputs.guide)
        table = search.parse(scorer, inputs.lengths, guide, self.settings.beam_width)
        return direction.vote(Vote.from_table(table, self.labels)), None

    def scorer(self, word_vectors: np.ndarray) -> scoring.Scorer:
        """The same weights, as the compiled search reads them."""
        if self._scorer is None:
            self._scorer = self._scorer_without_words()
        return self._scorer._replace(word_vectors=word_vectors)

    def train(self, mode: bool = True) -> "TransitionHead":
        self._scorer = None  # it holds copies of the weights
        return super().train(mode)

    def _scorer_without_words(self) -> scoring.Scorer:
        outputs = (self.action_output, self.left_labels, self.right_labels)
        return scoring.Scorer(
            _ACTIVATIONS[self.settings.activation],
            self.positions,
            self._root_labels,
            np.empty((0, 0, 0), np.float32),
            self.categories.numpy(force=True).copy(),  # another process may move its memory
            torch.cat([output.weight for output in outputs]).numpy(force=True),
            torch.cat([output.bias for output in outputs]).numpy(force=True),
            np.empty((0, 0), np.int64),
            np.empty((0, 0, 0), np.int32),
        )


@by_lengths
def _right_to_left(inputs: Inputs) -> np.ndarray:
    return Direction(inputs, reverse=True).order
