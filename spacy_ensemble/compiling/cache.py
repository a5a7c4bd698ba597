"""One file for each compiled function.

numba's own cache fails at import where it cannot write, ignores a folder that it can only read,
misses changes to a function's callees, and numbers its files in an index that two processes can
mix up.
"""

import os
import pickle
import sys
import uuid
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from types import ModuleType
from typing import Any

import numba
import numpy as np
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.dispatcher import Dispatcher
from numba.core.runtime import rtsys
from numba.core.serialize import dumps

from spacy_ensemble.compiling.folders import find_folders

folders = cache(find_folders)


class KernelCache(NullCache):
    def __init__(self, function: Callable, context: Any) -> None:
        self._function, self._context = function, context

    def holds(self, signature: Any) -> bool:
        return self._read(signature) is not None

    def lock(self, signature: Any) -> AbstractContextManager:
        """Held while compiling, so that other processes wait for the result and load it."""
        from filelock import FileLock

        held = ExitStack()
        if folder := folders().writable:
            with suppress(OSError, NotImplementedError):  # then each compiles for itself
                held.enter_context(FileLock(folder / f"{self._name(signature)}.lock"))
        return held

    def load_overload(self, signature: Any, context: Any) -> CompileResult | None:
        payload = self._read(signature)
        if payload is None:
            context.refresh()
            return None
        rtsys.initialize(context)  # all that loading needs of `refresh`, which is slow
        return CompileResult._rebuild(context, *pickle.loads(payload))

    def save_overload(self, signature: Any, result: CompileResult) -> None:
        folder = folders().writable
        if folder is None or result.library.has_dynamic_globals:  # addresses in this process
            return
        payload = dumps(result._reduce())
        draft = folder / f"{uuid.uuid4().hex}.draft"
        try:
            draft.touch(0o644)
            draft.write_bytes(self._seal(payload) + payload)
            os.replace(draft, folder / self._name(signature))
        except OSError:  # a full disk costs the next process time, and no more
            with suppress(OSError):
                draft.unlink()

    def _read(self, signature: Any) -> bytes | None:
        """None for a file that is missing, damaged or made from other sources."""
        for folder in folders().readable:
            with suppress(OSError):
                data = (folder / self._name(signature)).read_bytes()
                seal, payload = data[: sha256().digest_size], data[sha256().digest_size :]
                if seal == self._seal(payload):
                    return payload
        return None

    def _name(self, signature: Any) -> str:
        machine = self._context.codegen().magic_tuple(), sys.version_info[:2]
        key = repr((self._function.__module__, signature, machine))
        return f"{self._function.__name__}-{sha256(key.encode()).hexdigest()[:20]}"

    def _seal(self, payload: bytes) -> bytes:
        versions = f"{numba.__version__} {np.__version__} {numba.config.BOUNDSCHECK}".encode()
        return sha256(versions + _sources(self._function.__module__) + payload).digest()


@cache
def _sources(name: str) -> bytes:
    """A digest of the module, its constants, and all whose compiled functions it can call."""
    module = sys.modules[name]
    digest = sha256(Path(module.__file__ or "").read_bytes())
    for value in list(vars(module).values()):
        if isinstance(value, int | float):
            digest.update(repr(value).encode())
        for member in vars(value).values() if _is_sibling(value, name) else [value]:
            if isinstance(member, Dispatcher) and member.py_func.__module__ != name:
                digest.update(_sources(member.py_func.__module__))
    return digest.digest()


def _is_sibling(value: Any, name: str) -> bool:
    return isinstance(value, ModuleType) and value.__name__.startswith(name.split(".")[0] + ".")
