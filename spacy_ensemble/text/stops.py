"""Stops that belong to an ordinal, an initial or a short form: whether a sentence ends there."""

import re
from collections.abc import Sequence

import numpy as np

from spacy_ensemble.text.folding import fold
from spacy_ensemble.text.word_list import WordList, tag_number

_LONGEST_SHORT_FORM = 4  # unless the treebank has it
_ORDINAL = re.compile(r"\d{1,3}|[IVX]{1,6}").fullmatch
CONSONANT = "[b-df-hj-np-tv-xz]"
_CONSONANTS = re.compile(f"{CONSONANT}+").fullmatch
_SENTENCES_FOR_ONE_ORDINAL = 1000
_LEAST_FOR_NAME = 5  # of the trait `capital`
_NOUN, _NAME = map(tag_number, ("NOUN", "PROPN"))
_GRAMMATICAL = frozenset(map(tag_number, "ADP ADV AUXVerbForm=Fin CCONJ DET PRON SCONJ".split()))
_TITLES = "Dr. Prof. Mr. Mrs. Ms. St.".split()
BEFORE_NAMES = frozenset([*_TITLES, *map(str.lower, _TITLES), "cf.", "vs."])


def has_no_vowel(word: str) -> bool:
    return bool(_CONSONANTS(word[:1].lower() + word[1:]))


def may_be_short_form(word: str, known: WordList) -> bool:
    """A quick test, which most words before a stop fail."""
    may_be_title = len(word) <= _LONGEST_SHORT_FORM and word.istitle() and word not in known
    return may_be_title or _is_no_word(word, known)


def is_short_form(previous: str, word: str, following: str, known: WordList) -> bool:
    """Whether the stop after `word` is plainly its own: "2 tbsp. sugar", "ask Capt. Hook"."""
    if len(word) < 2 or not word.isalpha() or not may_be_short_form(word, known):
        return False
    is_no_word = _is_no_word(word, known)
    if following[:1].islower():
        return is_no_word
    # What follows a name or a number is no title: "Acme Ltd.", "12 km."
    if not following[:1].isupper() or previous[-1:].isdigit() or _is_name(previous, known):
        return False
    if not word.istitle():
        return is_no_word and word.islower() and _is_name(following, known)
    tag = known.describe([following])[0, 0]
    if is_no_word:
        return _is_name(following, known) or tag == _NOUN
    return _is_name(following, known) and (tag == _NAME or not previous[-1:].isalpha())


def writes_ordinals(forms: Sequence[str], is_start: np.ndarray) -> bool:
    """Whether the stop after a small number is as a rule its own, as in "2. Dünya Savaşı".

    A treebank shows that by such ordinals, or by thousands of sentences that end in no number.
    """
    is_last, ordinals, ends = np.roll(is_start, -1), 0, 0
    for word, form in enumerate(forms):
        number = word - (form == ".")
        if form.endswith(".") and _ORDINAL(forms[number].removesuffix(".")):
            ends += bool(is_last[word])
            ordinals += not (is_last[word] or is_start[number])
    return bool(ordinals + is_start.sum() / _SENTENCES_FOR_ONE_ORDINAL > 2 * ends + 1)


def sentence_goes_on(
    forms: Sequence[str], starts: np.ndarray, word: int, known: WordList, has_ordinals: bool
) -> bool:
    """At this word, in a paragraph that has both capitals and small letters."""
    if not forms[word - 1].endswith("."):
        return False
    first = word - 2 if forms[word - 1] == "." and not starts[word - 1] else word - 1
    before, following = fold("".join(forms[first:word]))[:-1], forms[word]
    if _ORDINAL(before):
        if following[0].isupper():  # "3. Mai" at the start, or "Sultan II. Mehmed"
            if has_ordinals and not _is_function_word(fold(following), known):
                return True
            is_regnal = len(before) > 1 and before.isalpha()
            return starts[first] or (is_regnal and _is_name(fold(following), known))
        return following[0].islower() and before != "I"
    is_short = len(before) <= _LONGEST_SHORT_FORM and before.isalpha()
    if is_short and first and forms[first - 1] == "(":  # "(d. March 1962)"
        return True
    is_label = (before.istitle() and len(before) <= 3) or (before.isupper() and len(before) <= 2)
    is_low = following[0].islower() or (following[0].isdigit() and (before.islower() or is_label))
    if not (is_low or may_be_short_form(before, known)):
        return False
    previous = "" if starts[first] else fold(forms[first - 1])
    if is_low and is_short:
        is_unit = previous[-1:].isdigit() and len(before) < _LONGEST_SHORT_FORM
        is_no_word = len(before) == 1 or has_no_vowel(before) or before not in known
        if is_unit or is_no_word or before.istitle():  # "3 oz. butter", "E. coli", "Op. 8"
            return True
    return is_short_form(previous, before, fold(following), known)


def short_form_ends_sentence(forms: Sequence[str], word: int, known: WordList) -> bool:
    """Before this word, as in "at 5 p.m. Can you", since only that explains its capital."""
    previous, short_form, opener, following = forms[word - 2 : word + 2]
    if not opener.istitle() or opener == "I" or opener.endswith("."):
        return False
    if not (following.islower() or following == ","):  # "Ing. De Luca"
        return False
    if not previous[-1].isalnum() and not short_form[0].isupper():  # "(e.g. The end)"
        return False
    return _is_function_word(opener, known) and short_form not in BEFORE_NAMES


def _is_function_word(form: str, known: WordList) -> bool:
    return known.trait(form, "tag") in _GRAMMATICAL and not _is_name(form, known)


def _is_no_word(word: str, known: WordList) -> bool:
    is_short = len(word) <= _LONGEST_SHORT_FORM
    return (is_short and has_no_vowel(word)) or word.lower() in known.short_forms


def _is_name(form: str, known: WordList) -> bool:
    if not form[:1].isupper() or form.endswith("."):
        return False
    return form not in known or known.trait(form, "capital") >= _LEAST_FOR_NAME
