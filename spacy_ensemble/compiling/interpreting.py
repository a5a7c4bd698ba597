"""Runs a kernel's own source in Python, as long as that is quicker than compiling it.

A sentence takes a kernel about a millisecond that way, and compiling takes a third of a second.
"""

from collections.abc import Callable
from functools import cache
from types import FunctionType
from typing import Any

import numpy as np
from numba.core.dispatcher import Dispatcher

# In array accesses, which take about a microsecond each.
_STEPS = 400_000  # for a process: a few sentences
_MOST_STEPS, _LEAST_STEPS = 100_000, 500  # of one call


class Unfinished(Exception):
    """The arrays are as they were, and the compiled kernel must do the work."""


class _Allowance:
    steps = _STEPS
    floor = 0  # of the running call


def may_interpret() -> bool:
    return _Allowance.steps > 0


def stop_interpreting() -> None:
    """From now on, each kernel is compiled at its first use."""
    _Allowance.steps = 0


def interpret(function: Callable, arguments: tuple) -> Any:
    _Allowance.floor = _Allowance.steps - _MOST_STEPS
    _Allowance.steps -= _LEAST_STEPS
    changes: list[tuple[np.ndarray, Any, Any]] = []
    try:
        with np.errstate(over="ignore"):  # hashes wrap around
            result = _in_python(function)(*(_widened(value, changes) for value in arguments))
    except Exception as error:  # also where Python is stricter, as in dividing by zero
        for array, index, before in reversed(changes):
            array[index] = before
        raise Unfinished from error
    return _plain(result)


@cache
def _in_python(function: Any) -> Callable:
    """The function with callees that are not compiled either."""
    names = dict(function.__globals__)
    for name in names.keys() & set(function.__code__.co_names):
        value = names[name]
        names[name] = (
            _in_python(value.py_func) if isinstance(value, Dispatcher) else _widened(value, [])
        )
    return FunctionType(function.__code__, names, argdefs=function.__defaults__)


def _widened(value: Any, changes: list) -> Any:
    """numba computes in 64 bits, and numpy in those of the operands."""
    if isinstance(value, np.ndarray):
        return _Array(value, changes)
    if isinstance(value, np.generic) and not isinstance(value, np.int64 | np.uint64):
        return value.item()
    if type(value) is tuple:
        return tuple(_widened(part, changes) for part in value)
    return value


def _plain(result: Any) -> Any:
    if isinstance(result, tuple):
        return tuple(map(_plain, result))
    return result.item() if isinstance(result, np.generic) else result


class _Array:
    """Counts the accesses, and notes what each write replaces."""

    __slots__ = ("_array", "_changes", "shape")

    def __init__(self, array: np.ndarray, changes: list) -> None:
        self._array, self._changes, self.shape = array, changes, array.shape

    def __len__(self) -> int:
        return len(self._array)

    def __getitem__(self, index: Any) -> Any:
        _take_step()
        return _widened(self._array[index], self._changes)

    def __setitem__(self, index: Any, value: Any) -> None:
        _take_step()
        self._changes.append((self._array, index, self._array.item(index)))
        self._array[index] = np.asarray(value)  # then it wraps around, as in numba


def _take_step() -> None:
    _Allowance.steps -= 1
    if _Allowance.steps < _Allowance.floor:
        raise Unfinished
