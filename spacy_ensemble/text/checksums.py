"""The hashes of `hash_strings`, for compiled code that puts a string together from parts."""

import zlib

import numpy as np

from spacy_ensemble.compiling import in_place
from spacy_ensemble.text.hash_index import find_slot

EMPTY = 0xFFFFFFFF  # the state of a CRC-32 before any byte
_LEADS = np.array([0, 0xC0, 0xE0, 0xF0])
_REMAINDERS = np.array([zlib.crc32(bytes([byte]), EMPTY) ^ EMPTY for byte in range(256)], np.int64)


@in_place
def with_character(state: int, code: int) -> int:
    """Adds its bytes in UTF-8."""
    further = 0 if code < 0x80 else 1 if code < 0x800 else 2 if code < 0x10000 else 3
    for left in range(further, -1, -1):
        bits = code >> 6 * left
        byte = 0x80 | bits & 0x3F if left < further else _LEADS[further] | bits
        state = _REMAINDERS[(state ^ byte) & 0xFF] ^ (state >> 8)
    return state


@in_place
def with_text(state: int, text: np.ndarray, start: int, end: int) -> int:
    for index in range(start, end):
        state = with_character(state, text[index])
    return state


@in_place
def hash_of(state: int) -> int:
    """One half of what `hash_strings` gives."""
    return (state ^ EMPTY) >> 1


@in_place
def row_of(state: int, slots: np.ndarray) -> np.int64:
    """In a `HashIndex` of `hash_strings`."""
    return np.int64(slots[find_slot(slots, hash_of(state) << 32 | hash_of(state)), 1])
