"""Loops compiled by numba at their first use, and kept on disk for the next process."""

from spacy_ensemble.compiling.kernels import compiled, in_place

__all__ = ["compiled", "in_place"]
