"""`compiled`: numba's `njit`, with less work before the first call.

numba optimises each function, generates its machine code and wraps it for Python, then does the
first two again inside every caller. Here all that happens once, for the function Python calls.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from types import SimpleNamespace
from typing import Any

from numba import config, types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher

from spacy_ensemble.collector import collector_paused
from spacy_ensemble.compiling.cache import KernelCache
from spacy_ensemble.compiling.interpreting import Unfinished, interpret, may_interpret

_PYTHON_WRAPPER, _C_WRAPPER = _WRAPPERS = ("_ZN7cpython", "cfunc.")


def compiled(function: Callable | None = None, **options: Any) -> Any:
    """Use as `@compiled`, or with numba's options, as in `@compiled(fastmath=True)`."""
    if function is None:
        return partial(compiled, **options)
    if config.DISABLE_JIT:
        return function
    # `_nrt` is always given, or a function would take it from the first that calls it.
    return _Kernel(function, {"nopython": True, "no_cfunc_wrapper": True, "_nrt": True, **options})


def in_place(function: Callable | None = None, **options: Any) -> Any:
    """`compiled`, for a function that makes and returns no array, and calls none that does.

    It counts no references, so it compiles faster, and is cheap to call from a loop. Dividing by
    zero raises no error in it.
    """
    return compiled(function, _nrt=False, error_model="numpy", no_rewrites=True, **options)


def deferred(function: Callable) -> Any:
    """`in_place`, but unless it is cached, the first few sentences of a process run it in Python.

    The results must be the same either way. In Python, floats come from arrays in 64 bits, so
    arithmetic that is to be in 32 needs an `np.float32(...)`. `exp` and `log` are those of `math`,
    in 64 bits. An integer that may overflow is an `np.int64` or `np.uint64`, and no two booleans
    are added.
    """
    kernel = in_place(function)
    kernel.is_deferred = True
    return kernel


class _Callee(CPUDispatcher):
    def get_call_template(self, arguments: tuple, keywords: dict) -> Any:
        """numba would compile a version for each constant that is passed."""
        return super().get_call_template(tuple(map(types.unliteral, arguments)), keywords)


class _Kernel(CPUDispatcher):
    is_deferred = False

    def __init__(self, function: Callable, options: dict[str, Any]) -> None:
        # Other compiled functions call this twin, which needs no wrapper and no file.
        self._callee = _Callee(function, targetoptions=options | {"no_cpython_wrapper": True})
        super().__init__(function, targetoptions=options)
        self._cache = KernelCache(function, self.targetctx)

    @property
    def _numba_type_(self) -> Any:
        return self._callee._numba_type_

    def compile(self, signature: Any) -> Any:
        """numba asks for this at each call that no compiled version fits, and calls the result."""
        with global_compiler_lock, collector_paused():
            if self._cache.holds(signature):
                return super().compile(signature)
            if self.is_deferred and may_interpret():
                return self._interpret
            with self._cache.lock(signature), _callees_only_linked(self.targetctx):
                return super().compile(signature)

    def _interpret(self, *arguments: Any) -> Any:
        with suppress(Unfinished):
            return interpret(self.py_func, arguments)
        self.is_deferred = False
        return self(*arguments)


class _Library(JITCodeLibrary):
    """Code that Python cannot call is left as it is, for its caller to optimise."""

    _is_callee = False

    @property
    def codegen(self) -> Any:
        """A callee has no address at which to store its Python environment, and reads none."""
        return SimpleNamespace(set_env=lambda *_: None) if self._is_callee else self._codegen

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout
        for function in module.functions:
            if not function.is_declaration and not function.name.startswith(_WRAPPERS):
                passes, builder = self._codegen._function_pass_manager()
                passes.run(function, builder)

    def _optimize_final_module(self) -> None:
        names = (function.name for function in self.get_defined_functions())
        self._is_callee = not any(name.startswith(_PYTHON_WRAPPER) for name in names)
        if not self._is_callee:
            super()._optimize_final_module()

    def _finalize_final_module(self) -> None:
        if not self._is_callee:
            super()._finalize_final_module()
        self._finalized = True


@contextmanager
def _callees_only_linked(context: Any) -> Iterator[None]:
    context.refresh()  # numba's runtime has no wrapper either, but needs its machine code
    codegen = context.codegen()
    usual, codegen._library_class = codegen._library_class, _Library
    try:
        yield
    finally:
        codegen._library_class = usual
