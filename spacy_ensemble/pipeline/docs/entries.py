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
from spacy_ensemble.pipeline.docs.word_layout import OFFSET, SIZE

_NAMES = frozenset({UD_FORMS, FUSED_WORDS, CONTINUES_TOKEN})


class Details(NamedTuple):
    """What a token cannot show of its words. `values` lives in the Doc; see `keys`."""

    values: dict[str, Any]
    first: int
    size: int


def find_entries(docs: Sequence[Doc]) -> dict[str, list[tuple[int, tuple]]]:
    """By name: the number of each entry's Doc, and its key."""
    found: dict[str, list[tuple[int, tuple]]] = {}
    for number, doc in enumerate(docs):
        for key in doc.user_data:
            if type(key) is tuple and len(key) == 4 and key[3] and key[1] in _NAMES:
                found.setdefault(key[1], []).append((number, key))
    return found


def by_token(keys: list[tuple[int, tuple]], docs: Sequence[Doc], table: np.ndarray) -> dict:
    """The entries' values by their row in a `word_layout` table. Former tokens' are left out."""
    if not (keys and len(table)):
        return {}
    table = table.view(np.int64)
    numbers, starts, ends = np.array([(number, key[2], key[3]) for number, key in keys]).T
    places = (np.arange(len(docs)) << 32).repeat(list(map(len, docs))) + table[:, OFFSET]
    wanted = (numbers << 32) + starts
    tokens = np.minimum(places.searchsorted(wanted), len(places) - 1)
    fits = (places[tokens] == wanted) & (table[tokens, SIZE] == ends - starts)
    found = compress(zip(keys, tokens.tolist(), strict=True), fits.tolist())
    return {token: docs[number].user_data[key] for (number, key), token in found}


def details_at(doc: Doc, start: int, end: int, size: int) -> dict[str, Any]:
    """Those of a token with `size` words. New ones, if it has none or they are of other words."""
    details = doc.user_data.setdefault((EXTENSION, FUSED_WORDS, start, end), {SHOWN: 0})
    lists = (values for name, values in details.items() if name not in (SHOWN, DEPENDENTS))
    if len(next(lists, range(size))) != size:
        details.clear()
        details[SHOWN] = 0
    return details
