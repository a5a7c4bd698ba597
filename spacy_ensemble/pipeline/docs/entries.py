"""Finds what a few tokens have in their Docs' user data: forms, details and multiword marks."""

from collections.abc import Sequence
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
from spacy.tokens import Doc

from spacy_ensemble.pipeline.docs.keys import (
    CONTINUES_TOKEN,
    DEPENDENTS,
    EXTENSION,
    FUSED_WORDS,
    SHOWN,
    UD_FORMS,
)


class Details(NamedTuple):
    """What a token cannot show of its words. `values` lives in the Doc; see `keys`."""

    values: dict[str, Any]
    first: int
    size: int


def find_entries(
    docs: Sequence[Doc], token_starts: np.ndarray, token_lengths: np.ndarray
) -> dict[str, dict[int, Any]]:
    """By name, and by the token's number in the batch. Entries of former tokens are left out."""
    found: dict[str, dict[int, Any]] = {UD_FORMS: {}, FUSED_WORDS: {}, CONTINUES_TOKEN: {}}
    keys = [
        (number, key)
        for number, doc in enumerate(docs)
        for key in doc.user_data
        if type(key) is tuple and len(key) == 4 and key[3] and key[1] in found
    ]
    if not (keys and len(token_starts)):
        return found
    numbers, starts, ends = np.array([(number, key[2], key[3]) for number, key in keys]).T
    places = (np.arange(len(docs)) << 32).repeat(list(map(len, docs))) + token_starts
    wanted = (numbers << 32) + starts
    tokens = np.minimum(places.searchsorted(wanted), len(places) - 1)
    fits = (places[tokens] == wanted) & (token_lengths[tokens] == ends - starts)
    for (number, key), token in compress(zip(keys, tokens.tolist(), strict=True), fits.tolist()):
        found[key[1]][token] = docs[number].user_data[key]
    return found


def details_at(doc: Doc, start: int, end: int, size: int) -> dict[str, Any]:
    """Those of a token with `size` words. New ones, if it has none or they are of other words."""
    details = doc.user_data.setdefault((EXTENSION, FUSED_WORDS, start, end), {SHOWN: 0})
    lists = (values for name, values in details.items() if name not in (SHOWN, DEPENDENTS))
    if len(next(lists, range(size))) != size:
        details.clear()
        details[SHOWN] = 0
    return details
