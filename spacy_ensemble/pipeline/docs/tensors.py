"""Vectors of words into `doc.tensor`."""

from itertools import pairwise

import numpy as np

from spacy_ensemble.pipeline.docs.words import Words


def set_tensors(words: Words, vectors: np.ndarray) -> None:
    if not words.is_plain:
        shown = words.shown
        by_word, vectors = vectors, np.zeros((len(shown), vectors.shape[1]), vectors.dtype)
        vectors[shown >= 0] = by_word[shown[shown >= 0]]
    for doc, (start, end) in zip(words.docs, pairwise(words.token_offsets.tolist()), strict=True):
        doc.tensor = vectors[start:end]
