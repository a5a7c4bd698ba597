"""A graph parser with a linear scorer over feature templates, after McDonald et al. (2005)."""

import numpy as np
import torch

from spacy_ensemble.blending.votes import Vote
from spacy_ensemble.compiling import compiled
from spacy_ensemble.decoding import decode_padded
from spacy_ensemble.decoding.candidates import label_arcs, likely_arcs
from spacy_ensemble.models.inputs import Inputs, Inventory, Targets
from spacy_ensemble.models.linear.templates import (
    ATTRIBUTES,
    MARGIN,
    AveragedWeights,
    LinearSettings,
    separate,
    update,
    with_root_and_no_word,
    word_ids,
)
from spacy_ensemble.models.network import Network, Prediction
from spacy_ensemble.text.windows import compile_templates, mix

# h is the head and d the dependent; < and > are their neighbours. Each template is used once with
# the arc's direction and once with its length too.
_TEMPLATES = """
    h.form h.tag d.form d.tag d.suffix h.form&d.form h.form&d.upos h.upos&d.form h.form&d.tag
    h.tag&d.form h.tag&d.tag h.upos&d.upos h.upos&d.tag h.tag&d.upos h.suffix&d.tag h.tag&d.suffix
    h.upos&d.suffix h.ending&d.ending h.upos&h>.upos&d<.upos&d.upos h<.upos&h.upos&d<.upos&d.upos
    h.upos&h>.upos&d.upos&d>.upos h<.upos&h.upos&d.upos&d>.upos h.upos&h>.form&d.upos
    h.upos&d<.form&d.upos h.upos&d.upos&d>.form h<.tag&h.upos&d.tag h.upos&d.tag&d>.tag
    d.stacked h.stacked&d.stacked h.upos&d.stacked
"""
_PLACES = ("d", "d<", "d>", "h", "h<", "h>")
_UPOS, _STACKED = ATTRIBUTES.index("upos"), ATTRIBUTES.index("stacked")
_MOST_BETWEEN = 8


def _read_part(part: str) -> tuple[int, int]:
    place, attribute = part.split(".")
    return _PLACES.index(place), ATTRIBUTES.index(attribute)


class LinearGraphNetwork(Network):
    def __init__(self, settings: LinearSettings, inventory: Inventory) -> None:
        super().__init__()
        self.settings, self.inventory = settings, inventory
        self.weights = AveragedWeights(2**settings.table_bits)
        self._templates = compile_templates(_TEMPLATES, _read_part)

    def embed(self, inputs: Inputs) -> torch.Tensor:
        return word_ids(inputs)

    def loss(self, words: torch.Tensor, inputs: Inputs, targets: Targets) -> torch.Tensor:
        state, total = self.weights.training_state(), 0.0
        for number in range(len(inputs.lengths)):
            sentence, places = inputs.select(np.array([number]))
            heads, labels = targets.arcs.heads[places, 0], targets.arcs.labels[places, 0]
            context = self._context(words[places], sentence)
            scores = _score_arcs(state[0], context, sentence.lengths)
            scores[0, np.arange(len(heads)), heads] -= MARGIN * (heads >= 0)
            rival = decode_padded(scores, sentence.lengths, self.settings.decoder)
            total += _learn(state, self.weights.clock, context, scores[0], heads, labels, rival)
        return torch.tensor(total)

    def predict_bucket(self, words: torch.Tensor, inputs: Inputs, with_tags: bool) -> Prediction:
        weights, context = self.weights.averaged(), self._context(words, inputs)
        scores = _score_arcs(weights, context, inputs.lengths)
        tree = decode_padded(scores, inputs.lengths, self.settings.decoder)
        probs = torch.from_numpy(scores).softmax(dim=2).numpy()
        dependents, heads, head_probs = likely_arcs(probs, inputs.lengths, tree)
        sentence = inputs.sentence_of_word[dependents]
        arcs = np.stack(
            [
                inputs.starts[sentence],
                inputs.lengths[sentence],
                inputs.position_of_word[dependents] + 1,
                heads,
            ],
            1,
        )
        label_scores = _score_labels(weights, context, arcs)
        root_labels = self.inventory.root_mask
        table = label_arcs(dependents, heads, head_probs, label_scores, root_labels, len(tree))
        return Prediction(Vote.from_table(table, self.inventory.labels))

    def _context(self, ids: torch.Tensor, inputs: Inputs) -> tuple:
        guide = np.full(len(inputs), -1) if inputs.guide is None else inputs.guide
        # A feature's arc weight is followed by one weight for each label.
        places = 2**self.settings.table_bits - len(self.inventory.labels) - 1
        return (
            self._templates,
            with_root_and_no_word(ids),
            guide.astype(np.int64),
            places,
            len(self.inventory.labels),
        )


@compiled
def _features(context: tuple, start: int, n: int, word: int, head: int) -> np.ndarray:
    templates, ids, guide, places, _ = context
    rows = np.array([word, word - 1, word + 1, head, head - 1, head + 1])
    for place, position in enumerate(rows):
        rows[place] = 0 if position == 0 else 1 if not 0 < position <= n else start + position + 1
    gap = abs(head - word) if head else 0
    side = np.sign(head - word) * (head > 0) + 1
    length = 3 * (min(gap, 6) + (gap > 10) + 1) + side
    keys = np.empty(2 * len(templates) + _MOST_BETWEEN + 2, np.uint64)
    count = 0
    for template in range(len(templates)):
        key = np.uint64(template)
        for part in range(templates.shape[1]):
            if templates[template, part, 0] >= 0:
                key = mix(
                    mix(key, 0),
                    ids[rows[templates[template, part, 0]], templates[template, part, 1]],
                )
        keys[count], keys[count + 1] = mix(key, side), mix(key, length)
        count += 2
    in_guide = mix(np.uint64(1000), guide[start + word - 1] == head)
    keys[count], keys[count + 1] = in_guide, mix(in_guide, ids[rows[0], _STACKED])
    count += 2
    pair = mix(mix(mix(np.uint64(2000), side), ids[rows[0], _UPOS]), ids[rows[3], _UPOS])
    for step in range(1, min(gap, _MOST_BETWEEN + 1)):
        keys[count] = mix(pair, ids[start + word + step * (side - 1) + 1, _UPOS])
        count += 1
    features = np.empty(count, np.int64)
    for index in range(count):
        features[index] = (keys[index] >> np.uint64(32)) * np.uint64(places) >> np.uint64(32)
    return features


@compiled
def _score_arcs(weights: np.ndarray, context: tuple, lengths: np.ndarray) -> np.ndarray:
    scores = np.full((len(lengths), lengths.max(), lengths.max() + 1), -1e4, np.float32)
    start = 0
    for sentence, n in enumerate(lengths):
        for word in range(1, n + 1):
            for head in range(n + 1):
                if head != word:
                    scores[sentence, word - 1, head] = weights[
                        _features(context, start, n, word, head)
                    ].sum()
        start += n
    return scores


@compiled
def _score_labels(weights: np.ndarray, context: tuple, arcs: np.ndarray) -> np.ndarray:
    scores = np.zeros((len(arcs), context[4]), np.float32)
    for arc in range(len(arcs)):
        for feature in _features(context, arcs[arc, 0], arcs[arc, 1], arcs[arc, 2], arcs[arc, 3]):
            scores[arc] += weights[feature + 1 : feature + 1 + context[4]]
    return scores


@compiled
def _learn(
    state: np.ndarray,
    clock: np.ndarray,
    context: tuple,
    scores: np.ndarray,
    heads: np.ndarray,
    labels: np.ndarray,
    rival: np.ndarray,
) -> float:
    n, total = len(heads), 0.0
    for word in range(n):
        if heads[word] < 0:
            continue
        right = _features(context, 0, n, word + 1, np.int64(heads[word]))
        if rival[word] != heads[word]:
            loss = max(MARGIN, scores[word, rival[word]] - scores[word, heads[word]])
            update(
                state, clock, right, _features(context, 0, n, word + 1, np.int64(rival[word])), loss
            )
            total += loss
        label_scores = _score_labels(
            state[0], context, np.array([[0, n, word + 1, np.int64(heads[word])]])
        )
        total += separate(state, clock, right + 1, label_scores[0], labels[word])
    clock[0] += 1
    return total
