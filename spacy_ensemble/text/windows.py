"""A linear classifier over hashed features of a window of characters or words."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from spacy_ensemble.compiling import compiled, deferred, in_place

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_ROWS = 2**18
_STEP = 1 / 32  # weights are multiples of this, so that a byte holds one
_MOST_EPOCHS = 40
_RUNS = 3  # are averaged, since the order of examples decides many close cases
_BLOCK = 56  # positions that are scored together; a power of two would crowd the cache


def hash_string(text: str) -> int:
    return zlib.crc32(text.encode("utf-8", "surrogatepass")) >> 1


def hash_strings(strings: Sequence[str]) -> np.ndarray:
    hashes = {text: hash_string(text) for text in set(strings)}
    return in_both_halves(np.fromiter(map(hashes.__getitem__, strings), np.int64, len(strings)))


def in_both_halves(hashes: np.ndarray) -> np.ndarray:
    """32-bit hashes as keys of a `HashIndex`, which reads both halves of 64 bits."""
    return hashes.astype(np.int64) * (2**32 + 1)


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
    step: float = _STEP  # what a weight of 1 stands for. Format 1 has floats, and not bytes

    @classmethod
    def untrained(cls, templates: str, attributes: Sequence[str], classes: int) -> "Classifier":
        return cls(" ".join(templates.split()), attributes, np.zeros((1, classes), np.int8))

    @cached_property
    def _plan(self) -> tuple[np.ndarray, np.ndarray]:
        """The distinct parts as attribute and offset, and each template's, with -1 after them."""
        table = compile_templates(self.templates, self._read_part)
        is_part = table[..., 0] >= 0
        templates = np.full(is_part.shape, -1)
        parts, templates[is_part] = np.unique(table[is_part], axis=0, return_inverse=True)
        return parts, templates

    def _read_part(self, part: str) -> tuple[int, int]:
        """`word-1` is the previous item's `word`, and `word` or `word+0` this one's."""
        name, offset = (part[:-2], part[-2:]) if part[-2:-1] in ("+", "-") else (part, "0")
        return self.attributes.index(name), int(offset)

    def reach(self, attributes: Sequence[str]) -> int:
        """How many items away the templates read any of these."""
        read, offsets = self._plan[0].T
        is_read = np.isin(read, list(map(self.attributes.index, attributes)))
        return int(abs(offsets[is_read]).max(initial=0))

    def scores(self, items: np.ndarray, positions: np.ndarray) -> np.ndarray:
        """`[positions, classes]`."""
        scores = np.empty((len(positions), self.weights.shape[1]), np.float32)
        room = self._room(len(positions))
        _score(self.weights, self.step, *self._plan, items, positions, room, scores)
        return scores

    def _room(self, positions: int) -> np.ndarray:
        """For `_find_rows`."""
        parts, templates = self._plan
        return np.empty((len(templates) + len(parts), min(positions, _BLOCK)), np.uint64)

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
        weights = np.zeros((max(_ROWS, len(self.weights)), classes), np.float32)
        weights += self.weights * np.float32(self.step)
        rows = np.empty((len(positions), len(self._plan[1])), np.int32)
        room = self._room(len(positions))
        for first in range(0, len(positions), _BLOCK):
            block = positions[first : first + _BLOCK]
            _find_rows(*self._plan, items, block, len(weights), room)
            rows[first : first + _BLOCK] = room[: rows.shape[1], : len(block)].T
        bounds = np.arange(len(positions) + 1) if groups is None else groups
        priors = np.zeros((len(positions), classes)) if priors is None else priors
        epochs = max(schedule.epochs, min(_MOST_EPOCHS, schedule.least_updates // len(bounds)))
        answers = (1 - answers if is_binary else answers).astype(np.int64)
        settings = is_binary, epochs, schedule.rate, schedule.dropout
        examples = rows, priors.astype(np.float32), bounds, answers
        runs = np.stack([weights] * _RUNS)
        for seed, run in enumerate(runs):
            _descend(run, np.full_like(run, schedule.inertia), *examples, *settings, seed)
        return replace(self, weights=_to_bytes(runs.mean(axis=0)), step=_STEP)

    def to_arrays(self, name: str) -> dict[str, np.ndarray]:
        templates = np.frombuffer(self.templates.encode(), np.uint8)
        return {
            f"{name}.templates": templates,
            f"{name}.shape": np.array(self.weights.shape),
            f"{name}.weights": deflate(_to_bytes(self.weights * np.float32(self.step)).tobytes()),
        }

    @classmethod
    def from_arrays(
        cls, arrays: dict[str, Any], name: str, attributes: Sequence[str]
    ) -> "Classifier":
        steps = np.frombuffer(zlib.decompress(arrays[f"{name}.weights"]), np.int8)
        weights = steps.reshape(arrays[f"{name}.shape"]).copy()
        return cls(arrays[f"{name}.templates"].tobytes().decode(), attributes, weights)


def deflate(data: bytes) -> np.ndarray:
    return np.frombuffer(zlib.compress(data), np.uint8)


def _to_bytes(weights: np.ndarray) -> np.ndarray:
    return np.rint(weights / _STEP).clip(-127, 127).astype(np.int8)


@in_place
def mix(key: np.uint64, value: int) -> np.uint64:
    key = (key + np.uint64(value) + np.uint64(1)) * _MULTIPLIER
    return key ^ (key >> np.uint64(29))


@deferred
def _score(
    weights: np.ndarray,
    step: float,
    parts: np.ndarray,
    templates: np.ndarray,
    items: np.ndarray,
    positions: np.ndarray,
    room: np.ndarray,
    scores: np.ndarray,
) -> None:
    for first in range(0, len(positions), _BLOCK):
        block = positions[first : first + _BLOCK]
        _find_rows(parts, templates, items, block, len(weights), room)
        for index in range(len(block)):
            for kind in range(weights.shape[1]):
                total = 0 * weights[0, 0]  # bytes add up faster as integers
                for template in range(len(templates)):
                    total += weights[room[template, index], kind]
                scores[first + index, kind] = total * step


@in_place
def _find_rows(
    parts: np.ndarray,
    templates: np.ndarray,
    items: np.ndarray,
    positions: np.ndarray,
    size: int,
    room: np.ndarray,
) -> None:
    """`room[template, position]` gets the rows of weights, and each part's values stand below.

    With positions in the inner loops, these take several at once.
    """
    for part in range(len(parts)):
        values, attribute = room[len(templates) + part], np.uint64(parts[part, 0])
        for index in range(len(positions)):
            item = np.uint64(positions[index] + parts[part, 1])  # before the first, it is huge
            values[index] = items[item, attribute] if item < np.uint64(len(items)) else np.uint32(0)
    for template in range(len(templates)):
        rows, start = room[template], mix(np.uint64(0), np.uint32(template))
        for index in range(len(positions)):
            rows[index] = start
        for place in range(templates.shape[1]):
            if templates[template, place] >= 0:
                values = room[len(templates) + templates[template, place]]
                for index in range(len(positions)):
                    rows[index] = mix(rows[index], values[index])
        for index in range(len(positions)):
            rows[index] &= np.uint64(size - 1)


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
    seed: int,
) -> None:
    """A group's options are each class of each of its rows, and then perhaps a score of 0."""
    np.random.seed(seed)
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
