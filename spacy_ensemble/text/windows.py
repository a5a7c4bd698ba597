"""A linear classifier over hashed features of a window of characters or words."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from spacy_ensemble.compiling import compiled, in_place

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_ROWS = 2**18
_STEP = 1 / 32  # weights are multiples of this, so that a byte holds one
_MOST_EPOCHS = 40


def hash_strings(strings: Sequence[str]) -> np.ndarray:
    hashes = {
        text: (zlib.crc32(text.encode(errors="surrogatepass")) >> 1) * (2**32 + 1)
        for text in set(strings)
    }
    return np.fromiter(map(hashes.__getitem__, strings), np.int64, len(strings))


def compile_templates(templates: str, read_part: Callable[[str], tuple[int, int]]) -> np.ndarray:
    """`[templates, parts, 2]`, with -1 after a template's last part. `&` joins the parts."""
    parsed = [list(map(read_part, template.split("&"))) for template in templates.split()]
    table = np.full((len(parsed), max(map(len, parsed)), 2), -1, np.int64)
    for row, parts in zip(table, parsed, strict=True):
        row[: len(parts)] = parts
    return table


@dataclass(frozen=True)
class Schedule:
    epochs: int = 6
    rate: float = 0.15
    dropout: float = 0.25  # makes general features learn what specific ones could memorise
    least_updates: int = 100_000  # small data gets more epochs
    inertia: float = 0.01  # AdaGrad's starting sum; a large one keeps the first steps small


# For a trained model, which must keep what it knows.
GENTLE = Schedule(epochs=4, rate=0.08, least_updates=0, inertia=10.0)


@dataclass(frozen=True)
class Classifier:
    """Reads `items[item, attribute]`, which holds hashes. Beyond its ends all attributes are 0."""

    templates: str
    attributes: Sequence[str]
    weights: np.ndarray  # [rows, classes], with a power of two of rows

    @classmethod
    def untrained(cls, templates: str, attributes: Sequence[str], classes: int) -> "Classifier":
        return cls(" ".join(templates.split()), attributes, np.zeros((1, classes), np.float32))

    @cached_property
    def _table(self) -> np.ndarray:
        return compile_templates(self.templates, self._read_part)

    def _read_part(self, part: str) -> tuple[int, int]:
        """`word-1` is the previous item's `word`, and `word` or `word+0` this one's."""
        name, offset = (part[:-2], part[-2:]) if part[-2:-1] in ("+", "-") else (part, "0")
        return self.attributes.index(name), int(offset)

    def scores(self, items: np.ndarray, positions: np.ndarray) -> np.ndarray:
        """`[positions, classes]`."""
        scores = np.empty((len(positions), self.weights.shape[1]), np.float32)
        rows = np.empty(len(self._table), np.int64)
        _score(self.weights, self._table, items, positions, rows, scores)
        return scores

    def trained(
        self,
        items: np.ndarray,
        positions: np.ndarray,
        answers: np.ndarray,
        schedule: Schedule,
        *,
        groups: np.ndarray | None = None,
        priors: np.ndarray | None = None,
    ) -> "Classifier":
        """Softmax regression with AdaGrad, from the present weights.

        The answer is a class for each position; a single class is scored against 0, and its
        answer is 1 or 0. With `groups`, the bounds of runs of positions that compete, it is the
        winner's place in its run. `priors` are what the caller adds to the scores.
        """
        classes = self.weights.shape[1]
        is_binary = classes == 1 and groups is None
        weights = np.zeros((max(_ROWS, len(self.weights)), classes), np.float32) + self.weights
        rows = np.empty((len(positions), len(self._table)), np.int32)
        _find_rows(self._table, items, positions, len(weights), rows)
        bounds = np.arange(len(positions) + 1) if groups is None else groups
        priors = np.zeros((len(positions), classes)) if priors is None else priors
        epochs = max(schedule.epochs, min(_MOST_EPOCHS, schedule.least_updates // len(bounds)))
        answers = (1 - answers if is_binary else answers).astype(np.int64)
        settings = is_binary, epochs, schedule.rate, schedule.dropout
        squares = np.full_like(weights, schedule.inertia)
        _descend(weights, squares, rows, priors.astype(np.float32), bounds, answers, *settings)
        return replace(self, weights=_to_bytes(weights) * np.float32(_STEP))

    def to_arrays(self, name: str) -> dict[str, np.ndarray]:
        templates = np.frombuffer(self.templates.encode(), np.uint8)
        return {
            f"{name}.templates": templates,
            f"{name}.shape": np.array(self.weights.shape),
            f"{name}.weights": deflate(_to_bytes(self.weights).tobytes()),
        }

    @classmethod
    def from_arrays(
        cls, arrays: dict[str, Any], name: str, attributes: Sequence[str]
    ) -> "Classifier":
        steps = np.frombuffer(zlib.decompress(arrays[f"{name}.weights"]), np.int8)
        weights = steps.reshape(arrays[f"{name}.shape"]) * np.float32(_STEP)
        return cls(arrays[f"{name}.templates"].tobytes().decode(), attributes, weights)


def deflate(data: bytes) -> np.ndarray:
    return np.frombuffer(zlib.compress(data), np.uint8)


def _to_bytes(weights: np.ndarray) -> np.ndarray:
    return np.rint(weights / _STEP).clip(-127, 127).astype(np.int8)


@in_place
def mix(key: np.uint64, value: int) -> np.uint64:
    key = (key + np.uint64(value) + np.uint64(1)) * _MULTIPLIER
    return key ^ (key >> np.uint64(29))


@in_place(inline="always")
def _row(templates: np.ndarray, template: int, items: np.ndarray, position: int, size: int) -> int:
    key = mix(np.uint64(0), np.uint32(template))
    for part in range(templates.shape[1]):
        attribute, item = templates[template, part, 0], position + templates[template, part, 1]
        if attribute < 0:
            break
        key = mix(key, items[item, attribute] if 0 <= item < len(items) else np.uint32(0))
    return key & np.uint64(size - 1)


@in_place
def _score(
    weights: np.ndarray,
    templates: np.ndarray,
    items: np.ndarray,
    positions: np.ndarray,
    rows: np.ndarray,
    scores: np.ndarray,
) -> None:
    """All of a position's `rows` are found first, so that their cache misses overlap."""
    for index in range(len(positions)):
        for template in range(len(templates)):
            rows[template] = _row(templates, template, items, positions[index], len(weights))
        for kind in range(weights.shape[1]):
            total = np.float32(0)
            for template in range(len(templates)):
                total += weights[rows[template], kind]
            scores[index, kind] = total


@in_place
def _find_rows(
    templates: np.ndarray, items: np.ndarray, positions: np.ndarray, size: int, rows: np.ndarray
) -> None:
    for index in range(len(positions)):
        for template in range(len(templates)):
            rows[index, template] = _row(templates, template, items, positions[index], size)


@compiled
def _descend(
    weights: np.ndarray,
    squares: np.ndarray,
    rows: np.ndarray,
    priors: np.ndarray,
    bounds: np.ndarray,
    answers: np.ndarray,
    has_zero_option: bool,
    epochs: int,
    rate: float,
    dropout: float,
) -> None:
    """A group's options are each class of each of its rows, and then perhaps a score of 0."""
    np.random.seed(0)
    classes = weights.shape[1]
    kept = np.empty(rows.shape[1], np.float32)
    probs = np.empty(classes * np.append(np.diff(bounds), 1).max() + 1)
    for _ in range(epochs):
        for group in np.random.permutation(len(answers)):
            first, size = bounds[group], (bounds[group + 1] - bounds[group]) * classes
            for slot in range(len(kept)):
                kept[slot] = np.random.random() > dropout
            probs[size] = top = 0.0 if has_zero_option else -np.inf
            for option in range(size):
                item, kind = first + option // classes, option % classes
                score = priors[item, kind] * (1 - dropout)
                for slot in range(len(kept)):
                    score += kept[slot] * weights[rows[item, slot], kind]
                probs[option] = score / (1 - dropout)
                top = max(top, probs[option])
            total = 0.0
            for option in range(size + 1):
                probs[option] = np.exp(probs[option] - top)
                total += probs[option]
            if probs[answers[group]] > 0.999 * total:
                continue
            for option in range(size):
                item, kind = first + option // classes, option % classes
                gradient = probs[option] / total - (option == answers[group])
                for slot in range(len(kept) if abs(gradient) > 1e-4 else 0):
                    row, step = rows[item, slot], kept[slot] * gradient
                    squares[row, kind] += step**2
                    weights[row, kind] -= rate * step / np.sqrt(squares[row, kind])
