"""Numbers for the values of a column, and for the places in some of its parts."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import count
from typing import TypeVar

import numpy as np

Value = TypeVar("Value", bound=Hashable)


def numbered(values: Sequence[Value], dtype: type = np.int64) -> tuple[list[Value], np.ndarray]:
    """The distinct values in the order in which they appear, and the place of each among them."""
    place: dict[Value, int] = defaultdict(count().__next__)
    places: np.ndarray = np.fromiter(map(place.__getitem__, values), dtype, len(values))
    return list(place), places


def joined_ranges(starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """`range(start, start + length)` for each pair, end to end."""
    shift = starts - (lengths.cumsum() - lengths)
    return np.arange(lengths.sum()) + shift.repeat(lengths)
