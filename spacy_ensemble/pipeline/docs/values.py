"""One value for each token, kept in a Doc's user data. Loaded with spaCy, so it must stay light.

Values stand under spaCy's own token keys, which `Doc.to_json`, `Span.as_doc` and `Doc.from_docs`
know. Those keys hold only where a token starts. So a second entry has its length, and a token that
was merged or split inherits nothing.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any

from spacy.tokens import Doc, Token

from spacy_ensemble.pipeline.docs.keys import EXTENSION

# With offsets, so that `Doc.from_docs` does not warn.
VOTES_KEY = (EXTENSION, "member_votes", 0, 0)
OLD_VOTES_KEY = (EXTENSION, "arcs", 0, 0)
_SHARED_STARTS = 10_000


class _Keys(dict[int, tuple]):
    """By a token's start. Docs share the keys, since new ones would set off the collector."""

    def __init__(self, name: str) -> None:
        self._names = name, _length_of(name)

    def __missing__(self, start: int) -> tuple:
        value, length = self._names
        keys = (EXTENSION, value, start, None), (EXTENSION, length, start, None)
        if start < _SHARED_STARTS:
            self[start] = keys
        return keys


_keys_of = cache(_Keys)


def store_values(
    doc: Doc, name: str, starts: Sequence[int], ends: Sequence[int], values: Iterable[Any]
) -> None:
    """`starts` and `ends` are the tokens' character offsets."""
    data, keys = doc.user_data, _keys_of(name)
    for start, end, value in zip(starts, ends, values, strict=True):
        of_value, of_length = keys[start]
        data[of_value], data[of_length] = value, end - start


def fetch_values(doc: Doc, name: str, starts: Sequence[int], ends: Sequence[int]) -> list[Any]:
    """None where a token has no value. Format 1 had each token's end in its key."""
    get, length = doc.user_data.get, _length_of(name)
    return [
        get((EXTENSION, name, start, None))
        if get((EXTENSION, length, start, None)) == end - start
        else get((EXTENSION, name, start, end))
        for start, end in zip(starts, ends, strict=True)
    ]


def value_of(name: str, token: Token) -> Any:
    return fetch_values(token.doc, name, [token.idx], [token.idx + len(token)])[0]


def set_value(name: str, token: Token, value: Any) -> None:
    store_values(token.doc, name, [token.idx], [token.idx + len(token)], [value])


def replace_values(name: str, doc: Doc, values: Sequence[Any]) -> None:
    """Give each token its value, and forget those of tokens that the Doc no longer has."""
    prefixes = (EXTENSION, name), (EXTENSION, _length_of(name))
    for key in [key for key in doc.user_data if type(key) is tuple and key[:2] in prefixes]:
        del doc.user_data[key]
    for token, value in zip(doc, values, strict=True):
        if value is not None:
            set_value(name, token, value)


def _length_of(name: str) -> str:
    return f"{name}_token_length"
