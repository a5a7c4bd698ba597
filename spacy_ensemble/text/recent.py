"""Remembers what was worked out for recent words, in bounded memory."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")

_MOST_ENTRIES, _MOST_CHARACTERS = 60_000, 2_000_000


class Recent(Generic[Key, Value]):
    """Threads may share one: at worst they work something out twice."""

    def __init__(self, length_of: Callable[[Any], int] = len) -> None:
        """`length_of` counts the characters that a key holds."""
        self._length_of = length_of
        self._values: dict[Key, Value] = {}
        self._characters = 0

    def __len__(self) -> int:
        return len(self._values)

    def __reduce__(self) -> tuple:
        return Recent, (self._length_of,)

    def recall(self, keys: Sequence[Key], find: Callable[[list[Key]], Any]) -> list[Value]:
        """Each key's value. `find` gets the distinct new keys, and gives values other than None."""
        values: list[Any] = list(map(self._values.get, keys))
        if places := [place for place, value in enumerate(values) if value is None]:
            missing = list(map(keys.__getitem__, places))
            new = list(dict.fromkeys(missing))
            found = dict(zip(new, find(new), strict=True))
            for place, key in zip(places, missing, strict=True):
                values[place] = found[key]
            self._values.update(found)
            self._characters += sum(map(self._length_of, new))
            if len(self._values) > _MOST_ENTRIES or self._characters > _MOST_CHARACTERS:
                self._values, self._characters = {}, 0
        return values
