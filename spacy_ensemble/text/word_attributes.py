"""What the models of sentences and of contractions know about a word."""

from collections.abc import Sequence

import numpy as np

from spacy_ensemble.compiling import in_place
from spacy_ensemble.text.characters import (
    CHAR,
    FAMILY,
    KIND,
    LETTER,
    LOWER,
    UPPER,
    describe_characters,
)
from spacy_ensemble.text.windows import mix
from spacy_ensemble.text.word_list import TRAITS, WordList

SPELLING = ("word", "shape", "suffix", "prefix", "last")
WORD_ATTRIBUTES = (*SPELLING, *TRAITS)
_WORD, _SHAPE, _SUFFIX, _PREFIX, _LAST = range(len(SPELLING))


def describe_words(forms: Sequence[str], known: WordList, caseless: bool = False) -> np.ndarray:
    """`[forms, WORD_ATTRIBUTES]`, for folded forms."""
    items = np.zeros((len(forms), len(WORD_ATTRIBUTES)), np.uint32)
    characters = describe_characters("".join(forms))
    sizes = np.fromiter(map(len, forms), np.int64, len(forms))
    _spell(characters, sizes, caseless, items)
    items[:, len(SPELLING) :] = known.describe(forms)
    return items


@in_place
def _spell(characters: np.ndarray, sizes: np.ndarray, caseless: bool, items: np.ndarray) -> None:
    end = 0
    for word in range(len(sizes)):
        start, end = end, end + sizes[word]
        whole = shape = suffix = prefix = np.uint64(0)
        for index in range(start, end):
            if (
                caseless
                and characters[index, KIND] == UPPER
                and characters[index, FAMILY] == LETTER
            ):
                characters[index, KIND] = LOWER
            letter, kind = characters[index, CHAR], characters[index, KIND]
            whole = mix(whole, letter)
            if index == start or (kind != characters[index - 1, KIND] and index < start + 6):
                shape = mix(shape, kind)
            if index >= end - 2:
                suffix = mix(suffix, letter)
            if index < start + 3:
                prefix = mix(prefix, letter)
            items[word, _LAST] = letter
        items[word, _WORD], items[word, _SUFFIX], items[word, _PREFIX] = whole, suffix, prefix
        items[word, _SHAPE] = mix(shape, np.uint32(end - start == 1))
