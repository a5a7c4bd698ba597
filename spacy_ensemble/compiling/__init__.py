"""Loops compiled by numba at their first use, and kept on disk for the next process."""

from spacy_ensemble.compiling.kernels import compiled, deferred, in_place

__all__ = ["compiled", "deferred", "in_place"]
