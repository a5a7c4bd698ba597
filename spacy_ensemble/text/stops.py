"""Stops that end no sentence, since they belong to an ordinal, an initial or a short form."""

import re
from collections.abc import Sequence

import numpy as np

from spacy_ensemble.text.folding import fold
from spacy_ensemble.text.word_list import TRAITS, WordList

_ORDINAL = re.compile(r"\d{1,3}|[IVX]{1,6}").fullmatch
_CONSONANTS = re.compile(r"[b-df-hj-np-tv-xz]+").fullmatch
_LONGEST_SHORT_FORM = 4
_CAPITAL, _LEAST_FOR_NAME = TRAITS.index("capital"), 5


def sentence_goes_on(forms: Sequence[str], starts: np.ndarray, word: int, known: WordList) -> bool:
    """At this word, in a paragraph that has both capitals and small letters."""
    if not forms[word - 1].endswith("."):
        return False
    first = word - 2 if forms[word - 1] == "." and not starts[word - 1] else word - 1
    before, initial = "".join(forms[first:word])[:-1], forms[word][0]
    if _ORDINAL(before):
        if initial.isupper():  # "3. Mai" at the start, or "Sultan II. Mehmed"
            is_regnal = len(before) > 1 and before.isalpha()
            return starts[first] or (is_regnal and not _is_plain_word(forms[word], known))
        return initial.islower() and before != "I"
    if len(before) > _LONGEST_SHORT_FORM or not before.isalpha():
        return False
    if initial.islower() or (initial.isdigit() and before.islower()):  # "E. coli", "chap. 3"
        return len(before) == 1 or bool(_CONSONANTS(before)) or not _capital(before, known)
    return False


def _is_plain_word(form: str, known: WordList) -> bool:
    return 0 < _capital(form, known) < _LEAST_FOR_NAME


def _capital(form: str, known: WordList) -> int:
    """0 if the treebank lacks the word."""
    return int(known.describe([fold(form)])[0, _CAPITAL])
