"""A table from hashes to rows that compiled code can read."""

import numpy as np

from spacy_ensemble.compiling import deferred, in_place
from spacy_ensemble.text.windows import mix

UNKNOWN = 0
NO_SLOTS = 2  # as many as an empty index has


class HashIndex:
    """Numbers the given 64-bit hashes from 1. All others are `UNKNOWN`."""

    def __init__(self, hashes: np.ndarray) -> None:
        self.size = len(hashes) + 1
        # Each slot has the upper half of a hash, and its row.
        self.slots = np.zeros((1 << (3 * len(hashes) + 1).bit_length(), 2), np.int32)
        _fill_slots(np.array(hashes, np.int64), self.slots)

    def rows(self, hashes: np.ndarray) -> np.ndarray:
        rows = np.empty(len(hashes), np.int64)
        _look_up(self.slots, hashes, rows)
        return rows


def numbered_keys(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each distinct 64-bit key first stands, and the place of each key among those."""
    slots = np.zeros(2 << len(keys).bit_length(), np.int32)
    firsts, places = np.empty(len(keys), np.int64), np.empty(len(keys), np.int64)
    return firsts[: _number(keys, slots, firsts, places)], places


@deferred
def _number(keys: np.ndarray, slots: np.ndarray, firsts: np.ndarray, places: np.ndarray) -> int:
    """A slot holds one more than its key's place."""
    count, mask = 0, len(slots) - 1
    for index in range(len(keys)):
        slot = np.int64(mix(np.uint64(0), keys[index]) & np.uint64(mask))
        while slots[slot] and keys[firsts[slots[slot] - 1]] != keys[index]:
            slot = (slot + 1) & mask
        if not slots[slot]:
            firsts[count] = index
            count += 1
            slots[slot] = count
        places[index] = slots[slot] - 1
    return count


@in_place
def find_slot(slots: np.ndarray, key: int) -> int:
    slot = (key ^ (key >> 20)) & (len(slots) - 1)
    while slots[slot, 1] != UNKNOWN and slots[slot, 0] != key >> 32:
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@in_place
def _fill_slots(hashes: np.ndarray, slots: np.ndarray) -> None:
    for row in range(len(hashes)):
        slot = find_slot(slots, hashes[row])
        slots[slot, 0], slots[slot, 1] = hashes[row] >> 32, row + 1


@deferred
def _look_up(slots: np.ndarray, hashes: np.ndarray, rows: np.ndarray) -> None:
    for index in range(len(hashes)):
        rows[index] = slots[find_slot(slots, hashes[index]), 1]
