import numpy as np
import pytest

from spacy_ensemble.numbering import numbered
from spacy_ensemble.text.hash_index import numbered_keys


@pytest.mark.parametrize("size", [0, 1, 2, 31, 32, 5000])
@pytest.mark.parametrize("shift", [0, 20, 56])
def test_keys_are_numbered_as_any_values_are(size, shift):
    keys = np.random.default_rng(size).integers(-100, 100, size) << shift
    firsts, places = numbered_keys(keys)
    distinct, expected = numbered(keys.tolist())
    assert keys[firsts].tolist() == distinct and places.tolist() == expected.tolist()
    assert firsts.tolist() == list(map(keys.tolist().index, distinct))
