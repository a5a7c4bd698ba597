"""A linear classifier over hashed features of a window of characters or words."""

from collections.abc import Sequence

import numpy as np
from numba import njit

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_EPOCHS = 6
_MIN_STEPS = 100_000
_LEARNING_RATE = 0.15
_FEATURE_DROPOUT = 0.25  # makes general features learn what specific ones could memorise


def compile_templates(templates: str, attributes: Sequence[str]) -> np.ndarray:
    """`word-1&shape+0` joins the previous item's `word` with this one's `shape`."""
    parsed = [
        [(attributes.index(part[:-2]), int(part[-2:])) for part in template.split("&")]
        for template in templates.split()
    ]
    table = np.full((len(parsed), max(map(len, parsed)), 2), -1, np.int64)
    for row, parts in zip(table, parsed, strict=True):
        row[: len(parts)] = parts
    return table


@njit(cache=True)
def class_scores(
    weights: np.ndarray, templates: np.ndarray, items: np.ndarray, positions: np.ndarray
) -> np.ndarray:
    """`items[item, attribute]` holds hashes. Beyond its ends all attributes are 0."""
    scores = np.zeros((len(positions), weights.shape[1]), np.float32)
    rows = np.empty(len(templates), np.int64)
    for index, position in enumerate(positions):
        _find_rows(templates, items, position, len(weights), rows)
        for row in rows:
            for kind in range(weights.shape[1]):
                scores[index, kind] += weights[row, kind]
    return scores


@njit(cache=True)
def train(
    weights: np.ndarray,
    templates: np.ndarray,
    items: np.ndarray,
    positions: np.ndarray,
    classes: np.ndarray,
) -> None:
    """Softmax regression with AdaGrad, in place."""
    np.random.seed(0)
    squares = np.full(weights.shape, 0.01, np.float32)
    rows = np.empty(len(templates), np.int64)
    kept = np.empty(len(templates), np.bool_)
    probs = np.empty(weights.shape[1])
    for _ in range(max(_EPOCHS, min(40, _MIN_STEPS // (len(positions) + 1)))):
        for index in np.random.permutation(len(positions)):
            _find_rows(templates, items, positions[index], len(weights), rows)
            probs[:] = 0
            for slot, row in enumerate(rows):
                kept[slot] = np.random.random() > _FEATURE_DROPOUT
                for kind in range(len(probs)):
                    probs[kind] += kept[slot] * weights[row, kind]
            top = probs.max()
            for kind in range(len(probs)):
                probs[kind] = np.exp(probs[kind] - top)
            probs /= probs.sum()
            if probs[classes[index]] > 0.999:
                continue
            probs[classes[index]] -= 1
            for slot, row in enumerate(rows):
                for kind in range(len(probs) * kept[slot]):
                    squares[row, kind] += probs[kind] ** 2
                    weights[row, kind] -= _LEARNING_RATE * probs[kind] / np.sqrt(squares[row, kind])


@njit(cache=True, inline="always")
def mix(key: np.uint64, value: int) -> np.uint64:
    key = (key + np.uint64(value) + np.uint64(1)) * _MULTIPLIER
    return key ^ (key >> np.uint64(29))


@njit(cache=True, inline="always")
def _find_rows(
    templates: np.ndarray, items: np.ndarray, position: int, size: int, rows: np.ndarray
) -> None:
    """`size` is a power of two."""
    for template in range(len(templates)):
        key = mix(np.uint64(0), template)
        for part in range(templates.shape[1]):
            attribute, item = templates[template, part, 0], position + templates[template, part, 1]
            if attribute < 0:
                break
            key = mix(key, items[item, attribute] if 0 <= item < len(items) else np.uint32(0))
        rows[template] = key & np.uint64(size - 1)
