import copy
import gc

import numpy as np
import pytest

import spacy_ensemble
from spacy_ensemble.blending.blender import Blender
from spacy_ensemble.blending.evidence import SHARED_FEATURES
from spacy_ensemble.blending.weightings.loglinear import LogLinear
from spacy_ensemble.compiling import deferred, interpreting, kernels
from spacy_ensemble.compiling.cache import KernelCache
from spacy_ensemble.experiments.warming import exercise

TEXTS = [
    "What if Google expanded on its search-engine (and now e-mail) wares into an operating system?",
    "  Yes.\n\nno , he said “it's 3.14 or 1,000” ... Dr. Who left at 5 p.m.\tThen\nthey didn't",
    "THE THE OF OF AND , , , by by with with is is are",
    "Au début du siècle, l'œuvre était là. 한국어를 배웠습니다. 我们在北京。 🙂👍🏽 " + "x" * 90,
]


def add_up(values, totals):
    for index in range(len(values)):
        totals[0] += values[index] * values[index]
    return totals[0], len(values)


@pytest.fixture
def kernel(monkeypatch):
    """As in a new process with no cache."""
    monkeypatch.setattr(interpreting._Allowance, "steps", 2000)
    monkeypatch.setattr(interpreting, "_MOST_STEPS", 1000)
    monkeypatch.setattr(KernelCache, "_read", lambda *_: None)
    monkeypatch.setattr(KernelCache, "save_overload", lambda *_: None)
    return deferred(add_up)


def test_little_work_is_not_compiled_and_repeated_work_is(kernel):
    values, totals = np.full(3, 200, np.uint8), np.zeros(1, np.int64)
    assert kernel(values, totals) == (120_000, 3)
    assert not kernel.signatures
    results = [kernel(values, totals)[0] for _ in range(5)]
    assert results == [120_000 * calls for calls in range(2, 7)]
    assert kernel.signatures


def test_a_call_that_proves_long_is_undone_and_compiled(kernel):
    assert kernel(np.ones(5000, np.uint8), np.zeros(1, np.int64)) == (5000, 5000)
    assert kernel.signatures and interpreting.may_interpret()


def as_bytes(value):
    if isinstance(value, tuple):
        return tuple(map(as_bytes, value))
    return value.tobytes() if isinstance(value, np.ndarray) else repr(value)


def test_deferred_kernels_give_the_same_bits_in_python(monkeypatch):
    monkeypatch.setattr(interpreting, "_MOST_STEPS", 10**9)
    compared = set()

    class Comparing(kernels._Kernel):
        def __call__(self, *arguments):
            copies = copy.deepcopy(arguments)
            interpreted = interpreting.interpret(self.py_func, copies)
            result = super().__call__(*arguments)
            assert as_bytes((interpreted, copies)) == as_bytes((result, arguments)), self
            compared.add(self)
            return result

    nlp = spacy_ensemble.load("en")
    exercise(nlp)
    marked = [x for x in gc.get_objects() if type(x) is kernels._Kernel and x.is_deferred]
    marked = [one for one in marked if one.py_func is not add_up]
    for one in marked:
        monkeypatch.setattr(one, "__class__", Comparing)
    list(nlp.pipe(TEXTS))

    nlp.add_pipe("pipeline_parser", config={"model": "en"}, before="ensemble_blender")
    weights = np.linspace(-1, 2, SHARED_FEATURES + 8, dtype=np.float32)
    weighting = LogLinear(weights=weights, bias=0.1, label_biases={"obj": 0.3})
    nlp.get_pipe("ensemble_blender").blender = Blender(weighting)
    for text in TEXTS:
        nlp(text)
    assert {one.__name__ for one in marked if one not in compared} == set()
