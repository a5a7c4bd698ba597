"""Greedy and beam search over transitions, with a probability for each arc on the way."""

from typing import NamedTuple

import numpy as np

from spacy_ensemble.compiling import compiled, in_place
from spacy_ensemble.decoding.candidates import (
    NEGLIGIBLE,
    Table,
    empty_table,
    label_softmax,
    offer_labels,
    softmax,
)
from spacy_ensemble.transitions import system
from spacy_ensemble.transitions.features import category_slots, extract
from spacy_ensemble.transitions.scoring import (
    LINEAR,
    Scorer,
    fill_hidden,
    fill_outputs,
    first_label_output,
    row_of,
)
from spacy_ensemble.transitions.system import ACTIONS, LEFT_ARC, RIGHT_ARC, SWAP

_LOG_UNLIKELY = -5.0  # below the best tree; such trees would not sway the choice
_SWAPS_PER_WORD = 10  # keeps a confused parser from taking quadratic time
_NO_PATH = np.empty(0, np.int32)


class Workspace(NamedTuple):
    """What is worked out for the latest configuration."""

    rows: np.ndarray
    categories: np.ndarray
    hidden: np.ndarray
    action_probs: np.ndarray
    label_probs: np.ndarray


def workspace(scorer: Scorer) -> Workspace:
    width = len(scorer.bias) if scorer.kind == LINEAR else scorer.word_vectors.shape[2]
    return Workspace(
        np.empty(len(scorer.positions), np.int32),
        np.empty(category_slots(scorer.positions), np.int32),
        np.empty(width, np.float32),
        np.empty(len(ACTIONS), np.float32),
        np.empty(len(scorer.root_labels), np.float32),
    )


def parse(scorer: Scorer, lengths: np.ndarray, guides: np.ndarray, beam_width: int) -> Table:
    """Each word's candidates, with the tree in column 0.

    An arc's probability is that of making it when it was on offer, times that of its word
    still being free then.
    """
    work, sizes, path = workspace(scorer), lengths.tolist(), _NO_PATH
    if beam_width > 1:
        path = np.concatenate(
            [
                _best_path(scorer, n, end - n + 2, guides[end - n : end], beam_width, work)
                for n, end in zip(sizes, lengths.cumsum().tolist(), strict=True)
            ]
        )
    table, still_free = empty_table(sum(sizes)), np.ones(sum(sizes), np.float32)
    state = np.empty((system.ROWS, max(sizes) + system.SPARE_COLUMNS), np.int32)
    _walk(scorer, lengths, guides, path, work, state, still_free, table)
    return table


@in_place
def score_actions(
    scorer: Scorer, state: np.ndarray, first_row: int, guide: np.ndarray, work: Workspace
) -> int:
    """Fills `work.action_probs`, and returns the likeliest action."""
    rows, categories, hidden, probs, _ = work
    n = system.no_word(state) - 1
    extract(state, scorer.positions, guide, len(scorer.root_labels), rows, categories)
    for position in range(len(rows)):
        rows[position] = row_of(rows[position], n, first_row)
    fill_hidden(scorer, rows, categories, hidden)
    fill_outputs(scorer, hidden, 0, probs)
    for action in range(len(probs)):
        if not system.is_legal(state, action):
            probs[action] = -np.inf
    if system.swaps_made(state) >= _SWAPS_PER_WORD * n:
        probs[SWAP] = -np.inf
    return softmax(probs)


@in_place
def score_labels(scorer: Scorer, state: np.ndarray, action: int, work: Workspace) -> int:
    """The same for `work.label_probs`. Follows `score_actions` on the same configuration."""
    probs = work.label_probs
    fill_outputs(scorer, work.hidden, first_label_output(action, len(probs)), probs)
    return label_softmax(probs, scorer.root_labels, system.arc_of(state, action)[1] == 0)


@in_place
def _walk(
    scorer: Scorer,
    lengths: np.ndarray,
    guides: np.ndarray,
    path: np.ndarray,
    work: Workspace,
    state: np.ndarray,
    still_free: np.ndarray,
    table: Table,
) -> None:
    """Follow `path`, or the likeliest actions if it is empty, and note the arcs on offer."""
    start = step = 0
    for sentence in range(len(lengths)):
        system.restart(state, lengths[sentence])
        guide = guides[start : start + lengths[sentence]]
        while not system.is_final(state):
            chosen = score_actions(scorer, state, start + 2, guide, work)
            chosen, chosen_label = path[step] if len(path) else chosen, 0
            step += 1
            for action in range(LEFT_ARC, RIGHT_ARC + 1):
                if action == chosen or work.action_probs[action] >= NEGLIGIBLE:
                    word, head = system.arc_of(state, action)
                    word += start - 1
                    arc_prob = still_free[word] * work.action_probs[action]
                    still_free[word] -= arc_prob
                    label = score_labels(scorer, state, action, work)
                    if action == chosen:
                        chosen_label = label
                    choice = label if action == chosen else -1
                    offer_labels(table, word, np.int64(head), arc_prob, work.label_probs, choice)
            system.apply(state, chosen, chosen_label)
        start += lengths[sentence]


@compiled
def _best_path(
    scorer: Scorer, n: int, first_row: int, guide: np.ndarray, beam_width: int, work: Workspace
) -> np.ndarray:
    """The actions of the beam's tree that is expected to have the most right arcs."""
    states = [system.initial(n)]
    totals = np.zeros(1)
    history = []  # for each step and item: its parent item * 4 + its action
    finished = []  # total, step, item and state
    best_total = -np.inf
    while len(totals) and totals.max() > best_total + _LOG_UNLIKELY:
        extended = np.full(len(states) * len(ACTIONS), -np.inf)
        labels = np.zeros(len(extended), np.int64)
        for item, state in enumerate(states):
            if system.is_final(state):
                continue
            score_actions(scorer, state, first_row, guide, work)
            for action, prob in enumerate(work.action_probs):
                if prob > 0:
                    move = item * len(ACTIONS) + action
                    extended[move] = totals[item] + np.log(prob)
                    if action in (LEFT_ARC, RIGHT_ARC):
                        labels[move] = score_labels(scorer, state, action, work)
                        extended[move] += np.log(work.label_probs[labels[move]])
        moves = np.argsort(-extended, kind="mergesort")[:beam_width]
        moves = moves[extended[moves] > -np.inf]
        history.append(moves)
        totals = extended[moves]
        states = [states[move // len(ACTIONS)].copy() for move in moves]
        for item, move in enumerate(moves):
            system.apply(states[item], move % len(ACTIONS), labels[move])
            if system.is_final(states[item]):
                finished.append((totals[item], len(history), item, states[item]))
                best_total = max(best_total, totals[item])
    most_right, best_step, best_item = -1.0, 0, 0
    for _, step, item, state in finished:
        right = 0.0
        for total, _, _, other in finished:
            shared = (state[system.HEAD] == other[system.HEAD]).sum()
            right += np.exp(total - best_total) * shared
        if right > most_right:
            most_right, best_step, best_item = right, step, item
    path = np.empty(best_step, np.int32)
    for step in range(best_step - 1, -1, -1):
        best_item, path[step] = divmod(history[step][best_item], len(ACTIONS))
    return path
