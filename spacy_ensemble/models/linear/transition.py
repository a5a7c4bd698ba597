"""A transition parser with a linear scorer over feature templates, after Zhang and Nivre (2011)."""

import numpy as np
import torch

from spacy_ensemble.blending.votes import Vote
from spacy_ensemble.compiling import compiled
from spacy_ensemble.models.heads.transition_steps import Direction, oracle_steps
from spacy_ensemble.models.inputs import Inputs, Inventory, Targets
from spacy_ensemble.models.linear.templates import (
    ATTRIBUTES,
    AveragedWeights,
    LinearSettings,
    separate,
    with_root_and_no_word,
    word_ids,
)
from spacy_ensemble.models.network import Network, Prediction
from spacy_ensemble.text.windows import compile_templates
from spacy_ensemble.transitions import search
from spacy_ensemble.transitions.features import compile_positions
from spacy_ensemble.transitions.scoring import (
    LINEAR,
    Scorer,
    fill_hidden,
    first_label_output,
    hash_template,
)
from spacy_ensemble.transitions.system import ACTIONS

_POSITIONS = "s0 s1 b0 s2 b1 b2 s0L s0R s1L s1R"
_CATEGORIES = ("distance", "guide", "s0L.label", "s0R.label", "s1L.label", "s1R.label")
_TEMPLATES = """
    s0.form s1.form b0.form b1.form s0.tag s1.tag b0.tag s2.tag b1.tag s0.suffix s1.suffix b0.suffix
    s0.ending&s0.upos s1.ending&s1.upos s0.form&s0.upos s1.form&s1.upos s0.form&s1.form
    s0.form&s1.upos s0.upos&s1.form s0.form&s1.tag s0.tag&s1.form s0.tag&s1.tag s0.upos&s1.upos
    s0.upos&s1.tag s0.tag&s1.upos s0.suffix&s1.tag s0.tag&s1.suffix s0.ending&s1.ending
    s0.tag&b0.tag s0.upos&b0.form s0.form&b0.upos s0.upos&s1.upos&b0.upos s0.upos&s1.tag&b0.tag
    s0.upos&s1.upos&b0.form s0.upos&s1.upos&s2.upos s0.upos&b0.upos&b1.upos
    s0.upos&s1.upos&b0.upos&b1.upos b0.upos&b1.upos&b2.upos s0.upos&s1.upos&distance s1.tag&distance
    s0.tag&distance s0.upos&s1.upos&s0L.label s0.upos&s1.upos&s0R.label s0.upos&s1.upos&s1L.label
    s0.upos&s1.upos&s1R.label s0.upos&s0L.label&s0R.label s1.upos&s1L.label&s1R.label
    s0L.form&s1.upos s0L.form&s1.form s0R.form&s1.upos s1L.form&s0.upos s1R.form&s0.upos
    s0L.tag&s1.tag guide guide&s0.stacked guide&s1.stacked s0.stacked&s1.stacked b0.stacked
    s0.stacked&s0R.label s0.stacked&b0.stacked
"""


def _read_part(part: str) -> tuple[int, int]:
    if part in _CATEGORIES:
        return _CATEGORIES.index(part), -1
    position, attribute = part.split(".")
    return _POSITIONS.split().index(position), ATTRIBUTES.index(attribute)


class LinearTransitionNetwork(Network):
    def __init__(self, settings: LinearSettings, inventory: Inventory) -> None:
        super().__init__()
        self.settings, self.inventory = settings, inventory
        self.weights = AveragedWeights(2**settings.table_bits)
        self._positions = compile_positions(_POSITIONS)
        self._templates = compile_templates(_TEMPLATES, _read_part).astype(np.int32)

    def embed(self, inputs: Inputs) -> torch.Tensor:
        return word_ids(inputs)

    def loss(self, words: torch.Tensor, inputs: Inputs, targets: Targets) -> torch.Tensor:
        direction = Direction(inputs, self.settings.reverse)
        steps = oracle_steps(inputs, targets.arcs, direction, self._positions)
        state = self.weights.training_state()
        scorer = self._scorer(state[0], words, direction)
        return torch.tensor(_learn(scorer, state, self.weights.clock, *vars(steps).values()))

    def predict_bucket(self, words: torch.Tensor, inputs: Inputs, with_tags: bool) -> Prediction:
        direction = Direction(inputs, self.settings.reverse)
        scorer = self._scorer(self.weights.averaged(), words, direction)
        guide = direction.heads(inputs.guide)
        table = search.parse(scorer, inputs.lengths, guide, self.settings.beam_width)
        return Prediction(direction.vote(Vote.from_table(table, self.inventory.labels)))

    def _scorer(self, weights: np.ndarray, ids: torch.Tensor, direction: Direction) -> Scorer:
        return Scorer(
            LINEAR,
            self._positions,
            self.inventory.root_mask,
            np.empty((0, 0, 0), np.float32),
            np.empty((0, 0), np.float32),
            weights[None],
            np.zeros(len(ACTIONS) + 2 * len(self.inventory.labels), np.float32),
            with_root_and_no_word(ids[direction.order]),
            self._templates,
        )


@compiled
def _learn(
    scorer: Scorer,
    state: np.ndarray,
    clock: np.ndarray,
    rows: np.ndarray,
    categories: np.ndarray,
    legal: np.ndarray,
    actions: np.ndarray,
    labels: np.ndarray,
) -> float:
    outputs = np.empty(len(scorer.bias), np.float32)
    features = np.empty(len(scorer.templates), np.int64)
    label_count = len(scorer.root_labels)
    total = 0.0
    for step in range(len(actions)):
        fill_hidden(scorer, rows[step], categories[step], outputs)
        for template in range(len(features)):
            features[template] = hash_template(scorer, template, rows[step], categories[step])
        outputs[: len(ACTIONS)][~legal[step]] = -np.inf
        total += separate(state, clock, features, outputs[: len(ACTIONS)], actions[step])
        if labels[step] >= 0:
            first = first_label_output(actions[step], label_count)
            total += separate(
                state, clock, features + first, outputs[first : first + label_count], labels[step]
            )
        clock[0] += 1
    return total
