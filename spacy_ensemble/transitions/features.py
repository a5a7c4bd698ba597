"""What a scorer sees of a configuration: words at some positions, and a few categories."""

import numpy as np

from spacy_ensemble.compiling import compiled, in_place
from spacy_ensemble.transitions import system
from spacy_ensemble.transitions.system import LEFT_ARC, RIGHT_ARC

# "s1" is the second word on the stack and "b0" the first in the buffer. After it, L and R step
# to the leftmost and rightmost child, and l and r to the second one from the outside.
FEATURE_SETS = {
    "minimal": "s0 s1 b0",
    "extended": "s0 s1 b0 s2 s0L s0R s1L s1R s2L s2R b0L",
    "chen_manning": "s0 s1 b0 s2 b1 b2 s0L s0R s1L s1R s0l s0r s1l s1r s0LL s0RR s1LL s1RR",
}
_STEPS = {"L": system.LEFT, "R": system.RIGHT, "l": system.SECOND_LEFT, "r": system.SECOND_RIGHT}
_DISTANCES = 12
_GUIDE_RELATIONS = 16


def compile_positions(names: str) -> np.ndarray:
    """A row for each position: stack or buffer, depth, and up to two steps to children."""
    rows = [
        [name[0] == "s", int(name[1]), *(_STEPS[step] for step in name[2:]), 0, 0][:4]
        for name in names.split()
    ]
    return np.array(rows, np.int32)


def category_slots(positions: np.ndarray) -> int:
    return 2 + int(np.count_nonzero(positions[:, 2]))


def category_count(positions: np.ndarray, labels: int) -> int:
    return _DISTANCES + _GUIDE_RELATIONS + (category_slots(positions) - 2) * (labels + 1)


@in_place
def extract(
    state: np.ndarray,
    positions: np.ndarray,
    guide: np.ndarray,
    labels: int,
    words: np.ndarray,
    categories: np.ndarray,
) -> None:
    """Fill `words` with the word at each position, and `categories` with ids from one range.

    The categories are the distance from s1 to s0, what the `guide` tree of a stacked parser
    (heads, or empty) says of the two, and the label of each child position.
    """
    slot = 2
    for index in range(len(positions)):
        if positions[index, 0]:
            word = system.on_stack(state, positions[index, 1])
        else:
            word = system.in_buffer(state, positions[index, 1])
        if positions[index, 2]:
            word = state[positions[index, 2], word]
            if positions[index, 3]:
                word = state[positions[index, 3], word]
            first_id = _DISTANCES + _GUIDE_RELATIONS + (slot - 2) * (labels + 1)
            categories[slot] = first_id + state[system.LABEL, word] + 1
            slot += 1
        words[index] = word
    top, second = system.on_stack(state, 0), system.on_stack(state, 1)
    no_word = system.no_word(state)
    has_pair = 0 < second < no_word
    distance = top - second + 1 if top > second else 1
    categories[0] = has_pair * (distance if distance < _DISTANCES else _DISTANCES - 1)
    categories[1] = _DISTANCES
    if has_pair and len(guide):
        relation = (guide[second - 1] == top) + 2 * (guide[top - 1] == second)
        for word in range(1, len(guide) + 1):
            if state[system.HEAD, word] == no_word:
                relation |= 4 * (guide[word - 1] == top) + 8 * (guide[word - 1] == second)
        categories[1] += relation


@compiled
def replay(
    actions: np.ndarray,
    tree_labels: np.ndarray,
    positions: np.ndarray,
    guide: np.ndarray,
    labels: int,
    slots: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Before each action: its words, categories and legal actions, and the word it attaches."""
    words = np.empty((len(actions), len(positions)), np.int32)
    categories = np.empty((len(actions), slots), np.int32)
    legal = np.empty((len(actions), len(system.ACTIONS)), np.bool_)
    attached = np.zeros(len(actions), np.int32)
    state = system.initial(len(tree_labels))
    for step, action in enumerate(actions):
        extract(state, positions, guide, labels, words[step], categories[step])
        for other in system.ACTIONS:
            legal[step, other] = system.is_legal(state, other)
        if action in (LEFT_ARC, RIGHT_ARC):
            attached[step] = system.arc_of(state, action)[0]
        system.apply(state, action, tree_labels[attached[step] - 1])
    return words, categories, legal, attached
