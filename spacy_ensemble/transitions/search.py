"""Greedy and beam search over transitions, with a probability for each arc on the way."""

import numpy as np

from spacy_ensemble.compiling import compiled
from spacy_ensemble.decoding.candidates import NEGLIGIBLE, empty_table, offer_labels, softmax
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


def parse(
    scorer: Scorer, lengths: np.ndarray, guides: np.ndarray, beam_width: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Heads, labels and probabilities, `[words, candidates]`, with the tree in column 0.

    An arc's probability is that of making it when it was on offer, times that of its word
    still being free then.
    """
    # None spares numba from compiling the beam for a greedy parser.
    return _parse(scorer, lengths, guides, beam_width if beam_width > 1 else None)


@compiled
def _parse(
    scorer: Scorer, lengths: np.ndarray, guides: np.ndarray, beam_width: int | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    heads, labels, probs = empty_table(lengths.sum())
    start = 0
    for n in lengths:
        end = start + n
        guide = guides[start:end]
        path = np.empty(0, np.int32)
        if beam_width is not None:
            path = _best_path(scorer, n, start + 2, guide, beam_width)
        table = (heads[start:end], labels[start:end], probs[start:end])
        _walk(scorer, start + 2, guide, path, table)
        start = end
    return heads, labels, probs


@compiled
def workspace(scorer: Scorer) -> tuple[np.ndarray, ...]:
    width = len(scorer.bias) if scorer.kind == LINEAR else scorer.word_vectors.shape[2]
    return (
        np.empty(len(scorer.positions), np.int32),
        np.empty(category_slots(scorer.positions), np.int32),
        np.empty(width, np.float32),
        np.empty(len(ACTIONS), np.float32),
        np.empty(len(scorer.root_labels), np.float32),
    )


@compiled
def score_actions(
    scorer: Scorer, state: np.ndarray, first_row: int, guide: np.ndarray, work: tuple
) -> np.ndarray:
    rows, categories, hidden, probs, _ = work
    n = system.no_word(state) - 1
    extract(state, scorer.positions, guide, len(scorer.root_labels), rows, categories)
    for position in range(len(rows)):
        rows[position] = row_of(rows[position], n, first_row)
    fill_hidden(scorer, rows, categories, hidden)
    fill_outputs(scorer, hidden, 0, probs)
    for action in ACTIONS:
        if not system.is_legal(state, action):
            probs[action] = -np.inf
    if system.swaps_made(state) >= _SWAPS_PER_WORD * n:
        probs[SWAP] = -np.inf
    softmax(probs)
    return probs


@compiled
def score_labels(scorer: Scorer, state: np.ndarray, action: int, work: tuple) -> np.ndarray:
    """Follows `score_actions` on the same configuration."""
    hidden, probs = work[2], work[4]
    fill_outputs(scorer, hidden, first_label_output(action, len(probs)), probs)
    is_root_arc = system.arc_of(state, action)[1] == 0
    for label in range(len(probs)):
        if scorer.root_labels[label] != is_root_arc:
            probs[label] = -np.inf
    softmax(probs)
    return probs


@compiled
def _walk(
    scorer: Scorer,
    first_row: int,
    guide: np.ndarray,
    path: np.ndarray,
    table: tuple,
) -> None:
    """Follow `path`, or the likeliest actions if it is empty, and note the arcs on offer."""
    work = workspace(scorer)
    state = system.initial(len(table[0]))
    still_free = np.ones(len(table[0]), np.float32)
    step = 0
    while not system.is_final(state):
        action_probs = score_actions(scorer, state, first_row, guide, work)
        chosen = path[step] if len(path) else np.argmax(action_probs)
        step += 1
        chosen_label = np.int64(0)  # a literal would get a compiled version of its own
        for action in (LEFT_ARC, RIGHT_ARC):
            if action != chosen and action_probs[action] < NEGLIGIBLE:
                continue
            word, head = system.arc_of(state, action)
            word -= 1
            arc_prob = still_free[word] * action_probs[action]
            still_free[word] -= arc_prob
            label_probs = score_labels(scorer, state, action, work)
            if action == chosen:
                chosen_label = np.argmax(label_probs)
            offer_labels(table, word, head, arc_prob, label_probs, action == chosen)
        system.apply(state, chosen, chosen_label)


@compiled
def _best_path(
    scorer: Scorer, n: int, first_row: int, guide: np.ndarray, beam_width: int
) -> np.ndarray:
    """The actions of the beam's tree that is expected to have the most right arcs."""
    work = workspace(scorer)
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
            for action, prob in enumerate(score_actions(scorer, state, first_row, guide, work)):
                if prob > 0:
                    move = item * len(ACTIONS) + action
                    extended[move] = totals[item] + np.log(prob)
                    if action in (LEFT_ARC, RIGHT_ARC):
                        label_probs = score_labels(scorer, state, action, work)
                        labels[move] = np.argmax(label_probs)
                        extended[move] += np.log(label_probs[labels[move]])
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
