"""Keeps Python's garbage collector out of steps that make many objects and little garbage."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """Once spaCy and torch are imported, each full collection takes up to half a second."""
    if not gc.isenabled():  # perhaps by another thread, which will switch it on again
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
