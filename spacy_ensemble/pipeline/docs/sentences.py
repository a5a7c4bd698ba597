"""Settles open sentence boundaries for the first component that needs them."""

import numpy as np

from spacy_ensemble.pipeline.docs.words import Words
from spacy_ensemble.text.sentences import START, find_starts, train_splitter


def learn_splitter(gold: Words) -> np.ndarray:
    """The Docs are read as one running text, so each may be a single sentence."""
    return train_splitter(gold.forms, gold.spaces, gold.starts == START)


def settle_sentences(words: Words, splitter: np.ndarray) -> bool:
    """Returns whether there was anything to settle."""
    was_open = words.has_open_boundaries
    if was_open:
        words.decide_sentences(
            find_starts(splitter, words.forms, words.spaces, words.doc_of_word, words.starts)
        )
    words.require_within_limit()
    return was_open
