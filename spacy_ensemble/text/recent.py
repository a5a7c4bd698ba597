"""Remembers what was worked out for recent words, in bounded memory."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from operator import length_hint
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")

_MOST_ENTRIES, _MOST_CHARACTERS = 25_000, 1_500_000  # about 5 MB


class Recent(Generic[Value]):
    """Threads may share one: at worst they work something out twice. Pickles are empty."""

    def __init__(self) -> None:
        self._values: dict[Hashable, Value] = {}
        self._characters = 0

    def __reduce__(self) -> tuple:
        return Recent, ()

    def recall(
        self, keys: Sequence[Hashable], find: Callable[[list[int]], Iterable[Value]]
    ) -> list[Value]:
        """Each key's value. `find` gets the places of the new keys, and must not give None."""
        values: list[Any] = list(map(self._values.get, keys))
        if places := [place for place, value in enumerate(values) if value is None]:
            new, found = list(map(keys.__getitem__, places)), list(find(places))
            for place, value in zip(places, found, strict=True):
                values[place] = value
            self._values.update(zip(new, found, strict=True))
            self._characters += sum(map(length_hint, new + found))
            if len(self._values) > _MOST_ENTRIES or self._characters > _MOST_CHARACTERS:
                self._values, self._characters = {}, 0
        return values
