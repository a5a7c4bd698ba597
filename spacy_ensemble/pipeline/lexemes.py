"""Quicker ways to the values that spaCy works out for each new word."""

from collections.abc import Callable
from functools import partial
from itertools import chain
from operator import itemgetter
from typing import Any

from spacy.lang import lex_attrs as stock
from spacy.util import _get_attr_unless_lookup, add_lookups
from spacy.vocab import Vocab

# Where a word of letters alone is a number only if it is listed. Others take endings off first.
_LISTING = """am ar az bg bo ca cs da dsb el en es eu fa fi fr grc he hsb ht hy id ky lb lg lt ml ms
    ne nl pl ro ru sa si sk sl sr sv te th ti tl tn tr tt uk ur vi""".split()
_LISTING_MODULES = {f"spacy.lang.{language}.lex_attrs" for language in _LISTING}


def _unless_letters(is_such: Callable[[str], bool], text: str) -> bool:
    return not text.isalpha() and is_such(text)


def _unless_unlisted(listed: frozenset[str], like_num: Callable[[str], bool], text: str) -> bool:
    return (not text.isalpha() or text.lower() in listed) and like_num(text)


def _is_stop(stops: set[str], text: str) -> bool:
    return text.lower() in stops


def _shape(text: str) -> str:
    """Of a word that goes on without capitals, only the first letter and the length count."""
    if len(text) < 100 and text.isalpha() and (text[1:] + "x").islower():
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
_NEVER_LETTERS: list[Callable] = [stock.like_url, stock.like_email, stock.like_num]
_NEVER_LETTERS += stock.is_punct, stock.is_currency
_LISTS_OF_MARKS = (stock.is_bracket, stock.is_quote, stock.is_left_punct, stock.is_right_punct)
_MARKS = [*"()[]{}<>\"'`«»‘’‚‛“”„‟‹›❮❯", "''", "``"]  # all that those list
_QUICKER = _BUILT_IN | {getter: partial(_unless_letters, getter) for getter in _NEVER_LETTERS}
_QUICKER |= {getter: frozenset(filter(getter, _MARKS)).__contains__ for getter in _LISTS_OF_MARKS}
_QUICKER[stock.word_shape] = _shape


def use_quicker_getters(vocab: Vocab) -> None:
    """All values stay the same, and a language's or a user's own getters stay as they are."""
    getters = vocab.lex_attr_getters
    getters.update({name: _quicker(getter) for name, getter in getters.items()})


def _quicker(getter: Any) -> Callable[[str], Any]:
    if isinstance(getter, partial):
        if getter.func is stock.is_stop:
            return partial(_is_stop, getter.keywords["stops"])
        if getter.func is stock.get_lang:
            return getter.keywords["lang"].format  # gives the same string for any word
        if getter.func is _get_attr_unless_lookup:
            return add_lookups(_quicker(getter.args[0]), *getter.args[1])
    elif getattr(getter, "__module__", None) in _LISTING_MODULES and getter.__name__ == "like_num":
        lists = (getter.__globals__.get(name, ()) for name in ("_num_words", "_ordinal_words"))
        return partial(_unless_unlisted, frozenset(map(str.lower, chain(*lists))), getter)
    return _QUICKER.get(getter, getter)
