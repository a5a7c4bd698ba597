"""A configuration and its four transitions.

A configuration is one integer array, so that a beam copies it in one step. Its columns are
ROOT, the words, and one that stands for "no word".
"""

import numpy as np

from spacy_ensemble.compiling import compiled, in_place

SHIFT, LEFT_ARC, RIGHT_ARC, SWAP = ACTIONS = (0, 1, 2, 3)

# The buffer is kept last word first. Children are the outermost two on each side.
STACK, BUFFER, SIZES, HEAD, LABEL, LEFT, RIGHT, SECOND_LEFT, SECOND_RIGHT = range(9)
ROWS, SPARE_COLUMNS = SECOND_RIGHT + 1, 2
_STACK_SIZE, _BUFFER_SIZE, _SWAPS = range(3)
NO_LABEL = -1


@compiled
def initial(n: int) -> np.ndarray:
    state = np.empty((ROWS, n + SPARE_COLUMNS), np.int32)
    restart(state, n)
    return state


@in_place
def restart(state: np.ndarray, n: int) -> None:
    """For a sentence of `n` words, which may be shorter than the array allows."""
    for column in range(n + SPARE_COLUMNS):
        for row in range(ROWS):
            state[row, column] = n + 1
        state[BUFFER, column], state[LABEL, column] = n - column, NO_LABEL
    state[STACK, 0] = state[SIZES, _SWAPS] = 0
    state[SIZES, _STACK_SIZE], state[SIZES, _BUFFER_SIZE] = 1, n


@in_place
def no_word(state: np.ndarray) -> int:
    return state[HEAD, 0]  # ROOT never gets a head


@in_place
def on_stack(state: np.ndarray, depth: int) -> int:
    size = state[SIZES, _STACK_SIZE]
    return state[STACK, size - 1 - depth] if depth < size else no_word(state)


@in_place
def in_buffer(state: np.ndarray, depth: int) -> int:
    size = state[SIZES, _BUFFER_SIZE]
    return state[BUFFER, size - 1 - depth] if depth < size else no_word(state)


@in_place
def is_final(state: np.ndarray) -> bool:
    return state[SIZES, _STACK_SIZE] == 1 and state[SIZES, _BUFFER_SIZE] == 0


@in_place
def is_legal(state: np.ndarray, action: int) -> bool:
    """ROOT takes a dependent only at the very end, so it gets exactly one."""
    stack, buffer = state[SIZES, _STACK_SIZE], state[SIZES, _BUFFER_SIZE]
    if action == SHIFT:
        return buffer > 0
    if action == RIGHT_ARC:
        return stack > 2 or (stack == 2 and buffer == 0)
    return stack > 2 and (action == LEFT_ARC or on_stack(state, 1) < on_stack(state, 0))


@in_place
def swaps_made(state: np.ndarray) -> int:
    return state[SIZES, _SWAPS]


@in_place
def arc_of(state: np.ndarray, action: int) -> tuple[int, int]:
    """The dependent and the head that LEFT_ARC or RIGHT_ARC would join."""
    top, second = on_stack(state, 0), on_stack(state, 1)
    return (second, top) if action == LEFT_ARC else (top, second)


@in_place
def apply(state: np.ndarray, action: int, label: int) -> None:
    stack, buffer = state[SIZES, _STACK_SIZE], state[SIZES, _BUFFER_SIZE]
    if action == SHIFT:
        state[STACK, stack] = state[BUFFER, buffer - 1]
        state[SIZES, _STACK_SIZE] += 1
        state[SIZES, _BUFFER_SIZE] -= 1
        return
    if action == SWAP:
        state[BUFFER, buffer] = state[STACK, stack - 2]
        state[STACK, stack - 2] = state[STACK, stack - 1]
        state[SIZES, _BUFFER_SIZE] += 1
        state[SIZES, _SWAPS] += 1
    else:
        word, head = arc_of(state, action)
        state[HEAD, word], state[LABEL, word] = head, label
        first, second = (LEFT, SECOND_LEFT) if action == LEFT_ARC else (RIGHT, SECOND_RIGHT)
        state[second, head] = state[first, head]
        state[first, head] = word
        state[STACK, stack - 2] = head
    state[SIZES, _STACK_SIZE] -= 1
