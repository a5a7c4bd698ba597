"""The lazy SWAP oracle (Nivre, Kuhlmann and Hall 2009)."""

import numpy as np

from spacy_ensemble.compiling import compiled
from spacy_ensemble.transitions import system
from spacy_ensemble.transitions.system import LEFT_ARC, RIGHT_ARC, SHIFT, SWAP


@compiled
def oracle(heads: np.ndarray) -> np.ndarray:
    """The actions that build the tree `heads`, with each SWAP put off as long as possible."""
    n = len(heads)
    head_of = np.full(n + 2, -1, np.int32)
    head_of[1 : n + 1] = heads
    order = _projective_order(head_of)
    # Without SWAP the oracle gets stuck with the maximal projective components built.
    _, stuck = _follow(head_of, order, np.zeros(n + 2, np.int32), False)
    component = np.arange(n + 2, dtype=np.int32)
    for word in range(1, n + 1):
        while stuck[system.HEAD, component[word]] != system.no_word(stuck):
            component[word] = stuck[system.HEAD, component[word]]
    return _follow(head_of, order, component, True)[0]


@compiled
def _follow(
    head_of: np.ndarray, order: np.ndarray, component: np.ndarray, may_swap: bool
) -> tuple[np.ndarray, np.ndarray]:
    n = len(head_of) - 2
    missing_children = np.zeros(n + 2, np.int32)
    for word in range(1, n + 1):
        missing_children[head_of[word]] += 1
    state = system.initial(n)
    actions = []
    while not system.is_final(state):
        top, second = system.on_stack(state, 0), system.on_stack(state, 1)
        if head_of[second] == top and not missing_children[second]:
            action = LEFT_ARC
            missing_children[top] -= 1
        elif head_of[top] == second and not missing_children[top]:
            action = RIGHT_ARC
            missing_children[second] -= 1
        elif (
            may_swap
            and system.is_legal(state, SWAP)
            and order[top] < order[second]
            and component[top] != component[system.in_buffer(state, 0)]
        ):
            action = SWAP
        elif system.is_legal(state, SHIFT):
            action = SHIFT
        else:
            break
        actions.append(action)
        system.apply(state, action, 0)
    return np.array(actions, np.int32), state


@compiled
def _projective_order(head_of: np.ndarray) -> np.ndarray:
    """Each word's place in an in-order walk of the tree."""
    n = len(head_of) - 2
    order = np.zeros(n + 2, np.int32)
    pending = [(0, False)]
    place = 0
    while pending:
        node, is_expanded = pending.pop()
        if is_expanded:
            order[node] = place
            place += 1
            continue
        for word in range(n, -1, -1):
            if word == node or head_of[word] == node:
                pending.append((word, word == node))
    return order
