"""A transition parser whose encoder never sees the word at one position of the configuration.

The sentence is encoded again without each word that takes that position (Falenska 2021, 7.3.3),
which costs about as many times more as the sentence has words.
"""

from dataclasses import replace

import numpy as np
import torch

from spacy_ensemble.blending.votes import Vote
from spacy_ensemble.models.encoding.encoder import Encoder
from spacy_ensemble.models.heads.transition import TransitionHead, TransitionSettings
from spacy_ensemble.models.heads.transition_steps import FIRST_WORD_ROW, Direction, oracle_steps
from spacy_ensemble.models.inputs import Inputs, Inventory, Targets, tensor
from spacy_ensemble.models.network import NeuralNetwork, Prediction
from spacy_ensemble.transitions import search, system
from spacy_ensemble.transitions.features import category_slots, compile_positions, extract


class AblatedNetwork(NeuralNetwork):
    head: TransitionHead

    def __init__(self, encoder: Encoder, head: TransitionSettings, inventory: Inventory) -> None:
        super().__init__(encoder, head, inventory)
        assert head.hide is not None
        self._hidden_position = compile_positions(head.hide)

    def loss(self, words: torch.Tensor, inputs: Inputs, targets: Targets) -> torch.Tensor:
        direction = Direction(inputs, self.head.settings.reverse)
        steps = oracle_steps(inputs, targets.arcs, direction, self.head.positions)
        watched = oracle_steps(
            inputs,
            targets.arcs,
            direction,
            np.vstack([self.head.positions[:2], self._hidden_position]),
        ).rows
        # Every configuration has a word in s0 or b0, which tells its sentence.
        sentences = inputs.sentence_of_word[steps.rows[:, :3].max(axis=1) - FIRST_WORD_ROW]
        starts = inputs.starts[sentences]
        hidden = np.where(
            watched[:, -1] >= FIRST_WORD_ROW, watched[:, -1] - FIRST_WORD_ROW - starts + 1, 0
        )
        views, view_of_step = np.unique(
            np.stack([sentences, hidden], axis=1), axis=0, return_inverse=True
        )
        vectors, view_starts = self._encode_views(words, inputs, direction, views)
        shift = (view_starts[view_of_step] - starts)[:, None]
        steps = replace(
            steps, rows=np.where(steps.rows >= FIRST_WORD_ROW, steps.rows + shift, steps.rows)
        )
        loss = self.head.step_loss(self.head.hidden(vectors, steps), steps)
        if self.tagger is None:
            return loss
        return loss + self.tagger.loss(self._for_tagger(self.encoder(words, inputs)), targets.tags)

    def needs_torch(self, inputs: Inputs, with_tags: bool) -> bool:
        return True

    def predict_bucket(self, words: torch.Tensor, inputs: Inputs, with_tags: bool) -> Prediction:
        words, direction = torch.as_tensor(words), Direction(inputs, self.head.settings.reverse)
        guide = direction.heads(inputs.guide)
        trees = []
        for sentence, (start, n) in enumerate(zip(inputs.starts, inputs.lengths, strict=True)):
            views = np.stack([np.full(n + 1, sentence), np.arange(n + 1)], axis=1)
            vectors, _ = self._encode_views(words, inputs, direction, views)
            trees.append(self._parse(vectors, n, guide[start : start + n]))
        heads, labels = np.concatenate(trees, axis=1)[:, :, None]
        vote = direction.vote(
            Vote(heads, labels, np.ones(heads.shape, np.float32), self.head.labels)
        )
        return replace(super().predict_bucket(words, inputs, with_tags), vote=vote)

    def _encode_views(
        self, words: torch.Tensor, inputs: Inputs, direction: Direction, views: np.ndarray
    ) -> tuple[torch.Tensor, np.ndarray]:
        """A view is a sentence and its hidden word, from 1 in reading order, or 0 for none.

        Returns the head's vectors for all the views' words, and where each view starts.
        """
        copies, places = inputs.select(views[:, 0])
        hidden = views[:, 1].repeat(copies.lengths)
        is_seen = (copies.position_of_word + 1 != hidden) | (copies.lengths == 1).repeat(
            copies.lengths
        )
        seen = direction.order[places[is_seen]]
        lengths = np.add.reduceat(is_seen.astype(np.int64), copies.starts)
        shortened = Inputs(lengths, inputs.types, inputs.type_ids[seen])
        states = self.encoder(words.index_select(0, tensor(seen, words)), shortened).last
        vectors = self.head.word_vectors(states)
        rows = np.where(is_seen, is_seen.cumsum() + FIRST_WORD_ROW - 1, 1)
        return vectors.index_select(0, tensor(np.append([0, 1], rows), vectors)), copies.starts

    def _parse(self, vectors: torch.Tensor, n: int, guide: np.ndarray) -> np.ndarray:
        scorer = self.head.scorer(vectors.numpy(force=True))
        work, state = search.workspace(scorer), system.initial(n)
        hidden, unused = (
            np.empty(1, np.int32),
            np.empty(category_slots(self._hidden_position), np.int32),
        )
        while not system.is_final(state):
            extract(state, self._hidden_position, guide, len(self.head.labels), hidden, unused)
            first_row = FIRST_WORD_ROW + n * (int(hidden[0]) if hidden[0] <= n else 0)
            action, label = search.score_actions(scorer, state, first_row, guide, work), 0
            if action in (system.LEFT_ARC, system.RIGHT_ARC):
                label = search.score_labels(scorer, state, action, work)
            system.apply(state, action, label)
        return state[[system.HEAD, system.LABEL], 1 : n + 1]
