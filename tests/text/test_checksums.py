import numpy as np

from spacy_ensemble.text.characters import code_points
from spacy_ensemble.text.checksums import EMPTY, hash_of, row_of, with_text
from spacy_ensemble.text.hash_index import HashIndex
from spacy_ensemble.text.windows import hash_strings

WORDS = ["NOUN", "", "ışık", "\ud800", "🙂", "ÿ\x7f\x80\u07ff\u0800\uffff", "北京"]


def state_of(word):
    text = code_points(word).astype(np.int64)
    return with_text(with_text(EMPTY, text, 0, len(text) // 2), text, len(text) // 2, len(text))


def test_parts_add_up_to_the_hashes_that_stored_models_know():
    assert [hash_of(state_of(word)) for word in WORDS] == (hash_strings(WORDS) >> 32).tolist()


def test_they_find_rows_in_an_index():
    slots = HashIndex(hash_strings(WORDS[:3])).slots
    assert [row_of(state_of(word), slots) for word in WORDS[:4]] == [1, 2, 3, 0]
