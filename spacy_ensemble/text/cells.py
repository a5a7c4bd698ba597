"""Hashes a table of strings in one step."""

import zlib
from collections.abc import Sequence

import numpy as np

from spacy_ensemble.compiling import deferred

_TAB, _ROW_END = ord("\t"), 0xFF  # UTF-8 never has that byte
_ONES = 0xFFFFFFFF
_REMAINDERS = np.array([zlib.crc32(bytes([byte]), _ONES) ^ _ONES for byte in range(256)], np.int64)


def hash_cells(rows: Sequence[str], width: int) -> np.ndarray:
    """`[rows, width]`: 31 bits of the CRC-32 of each cell. Tabs divide the cells."""
    encoded = [row.encode("utf-8", "surrogatepass") for row in rows]
    hashes = np.zeros((len(rows), width), np.uint32)
    _hash(np.frombuffer(b"\xff".join([*encoded, b""]), np.uint8), hashes)
    return hashes


@deferred
def _hash(data: np.ndarray, hashes: np.ndarray) -> None:
    row, column, remainder = 0, 0, _ONES
    for index in range(len(data)):
        byte = data[index]
        if byte == _ROW_END or (byte == _TAB and column + 1 < hashes.shape[1]):
            hashes[row, column], remainder = (remainder ^ _ONES) >> 1, _ONES
            row, column = (row + 1, 0) if byte == _ROW_END else (row, column + 1)
        else:
            remainder = _REMAINDERS[(remainder ^ byte) & 0xFF] ^ (remainder >> 8)
