"""Quicker ways to the values that spaCy works out for each new word."""

from collections.abc import Callable
from functools import partial
from operator import itemgetter
from typing import Any

from spacy.lang import lex_attrs as stock
from spacy.vocab import Vocab


def _unless_letters(is_such: Callable[[str], bool], text: str) -> bool:
    return not text.isalpha() and is_such(text)


def _shape(text: str) -> str:
    """Of a word that goes on in small letters, only the first and the length count."""
    if len(text) < 100 and text.isalpha() and text[1:].islower():
        return _PLAIN_SHAPES[text[0].isupper()][len(text)]
    return stock.word_shape(text)


_PLAIN_SHAPES = [[stock.word_shape(first.ljust(n, "x")) for n in range(100)] for first in "xX"]
_BUILT_IN: dict[Callable, Callable[[str], Any]] = {
    stock.lower: str.lower,
    stock.prefix: itemgetter(0),
    stock.suffix: itemgetter(slice(-3, None)),
    stock.is_alpha: str.isalpha,
    stock.is_ascii: str.isascii,
    stock.is_digit: str.isdigit,
    stock.is_lower: str.islower,
    stock.is_space: str.isspace,
    stock.is_title: str.istitle,
    stock.is_upper: str.isupper,
}
_NEVER_LETTERS: tuple = (stock.like_url, stock.like_email, stock.is_punct, stock.is_currency)
_LISTS_OF_MARKS = (stock.is_bracket, stock.is_quote, stock.is_left_punct, stock.is_right_punct)
_MARKS = [*"()[]{}<>\"'`«»‘’‚‛“”„‟‹›❮❯", "''", "``"]  # all that those list
_QUICKER = _BUILT_IN | {getter: partial(_unless_letters, getter) for getter in _NEVER_LETTERS}
_QUICKER |= {getter: frozenset(filter(getter, _MARKS)).__contains__ for getter in _LISTS_OF_MARKS}
_QUICKER[stock.word_shape] = _shape


def use_quicker_getters(vocab: Vocab) -> None:
    """All values stay the same, and a language's or a user's own getters stay as they are."""
    getters = vocab.lex_attr_getters
    getters.update({name: _QUICKER.get(getter, getter) for name, getter in getters.items()})
