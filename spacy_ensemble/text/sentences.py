"""Finds sentence starts among words."""

from collections.abc import Sequence

import numpy as np
from numba import njit

from spacy_ensemble.text import windows
from spacy_ensemble.text.characters import letters_and_kinds
from spacy_ensemble.text.windows import mix

LONGEST_FOUND = 200  # a longer stretch is cut at its likeliest place
START, UNDECIDED, INSIDE = 1, 0, -1

_ATTRIBUTES = ("word", "shape", "suffix", "prefix", "space")
_WORD, _SHAPE, _SUFFIX, _PREFIX, _SPACE = range(5)
_TEMPLATES = windows.compile_templates(
    """space-1 word-3 word-2 word-1 word+0 word+1 word+2 shape-1 shape+0 suffix-1 suffix-2 suffix+0
    prefix+0 word-1&space-1 word-1&word+0 word-2&word-1 word+0&word+1 word+0&shape+0
    word-1&shape+0 word+0&shape+0&shape-1 word+0&shape+0&shape+1 shape-2&word-1 suffix-2&word-1
    suffix-1&shape+0 shape-1&shape+0 shape-1&shape+0&word+1 shape-2&shape-1&shape+0&shape+1
    shape-3&shape-2&shape-1&shape+0 shape-1&shape+0&shape+1&shape+2 word-1&word+0&space-1&space+0
    word-2&word-1&space-2&space-1 shape-1&shape+0&space-1&space+0 word-1&shape+0&shape+1""",
    _ATTRIBUTES,
)
_GAP = 3  # empty items between texts, as far as a template reaches
_ROWS = 2**18


def train_splitter(forms: Sequence[str], spaces: np.ndarray, is_start: np.ndarray) -> np.ndarray:
    """The weights, from running text."""
    weights = np.zeros((_ROWS, 2), np.float32)
    positions = np.arange(len(forms))
    items = _describe(forms, spaces, positions)
    windows.train(weights, _TEMPLATES, items, positions, is_start.astype(np.int64))
    return (weights[:, 1:] - weights[:, :1]).astype(np.float32)


def find_starts(
    weights: np.ndarray,
    forms: Sequence[str],
    spaces: np.ndarray,
    text_of_word: np.ndarray,
    given: np.ndarray,
) -> np.ndarray:
    """Whether each word starts a sentence. `given` is START, INSIDE or UNDECIDED for each."""
    positions = np.arange(len(forms)) + _GAP * text_of_word
    scores = windows.class_scores(
        weights, _TEMPLATES, _describe(forms, spaces, positions), positions
    )
    return _decide(scores[:, 0], given)


def _describe(forms: Sequence[str], spaces: np.ndarray, positions: np.ndarray) -> np.ndarray:
    sizes = np.fromiter(map(len, forms), np.int64, len(forms))
    return _attributes(*letters_and_kinds("".join(forms)), sizes, spaces, positions)


@njit(cache=True)
def _attributes(
    letters: np.ndarray,
    kinds: np.ndarray,
    sizes: np.ndarray,
    spaces: np.ndarray,
    positions: np.ndarray,
) -> np.ndarray:
    items = np.zeros((positions[-1] + 1, len(_ATTRIBUTES)), np.uint32)
    start = 0
    for word, size in enumerate(sizes):
        whole = shape = suffix = prefix = np.uint64(0)
        for index in range(start, start + size):
            whole = mix(whole, letters[index])
            if index == start or (kinds[index] != kinds[index - 1] and index < start + 6):
                shape = mix(shape, kinds[index])
            if index >= start + size - 2:
                suffix = mix(suffix, letters[index])
            if index < start + 3:
                prefix = mix(prefix, letters[index])
        row = items[positions[word]]
        row[_WORD], row[_SUFFIX], row[_PREFIX] = whole, suffix, prefix
        row[_SHAPE], row[_SPACE] = mix(shape, size == 1), 2 if spaces[word] else 1
        start += size
    return items


@njit(cache=True)
def _decide(scores: np.ndarray, given: np.ndarray) -> np.ndarray:
    starts = (given == START) | ((given == UNDECIDED) & (scores > 0))
    last = 0
    for word in range(len(starts)):
        if starts[word]:
            last = word
        elif word - last >= LONGEST_FOUND:
            best = -1
            for place in range(word - LONGEST_FOUND // 2, word + 1):
                if given[place] == UNDECIDED and (best < 0 or scores[place] >= scores[best]):
                    best = place
            if best >= 0:
                starts[best], last = True, best
    return starts
