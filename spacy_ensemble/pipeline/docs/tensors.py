"""Vectors of words into `doc.tensor`."""

from itertools import pairwise

import numpy as np

from spacy_ensemble.pipeline.docs.words import Words


def set_tensors(words: Words, vectors: np.ndarray) -> None:
    if not words.is_plain:
        by_word, vectors = (
            vectors,
            np.zeros((words.token_offsets[-1], vectors.shape[1]), vectors.dtype),
        )
        vectors[words.tokens] = by_word
    for doc, (start, end) in zip(words.docs, pairwise(words.token_offsets.tolist()), strict=True):
        doc.tensor = vectors[start:end]
