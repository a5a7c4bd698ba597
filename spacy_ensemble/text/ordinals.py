"""Stops that follow an ordinal or an initial, as in "20. yüzyıl", "II. Mehmed" and "E. coli"."""

import re
from collections.abc import Sequence

import numpy as np

from spacy_ensemble.text.folding import fold
from spacy_ensemble.text.word_list import TRAITS, WordList

_ORDINAL = re.compile(r"\d{1,3}|[IVX]{1,6}").fullmatch
_CAPITAL, _LEAST_FOR_NAME = TRAITS.index("capital"), 5


def follows_ordinal(forms: Sequence[str], starts: np.ndarray, word: int, known: WordList) -> bool:
    """Whether the sentence goes on at this word, in a text that uses capitals to start them."""
    first = word - 2 if forms[word - 1] == "." and not starts[word - 1] else word - 1
    before = "".join(forms[first:word])
    if not before.endswith("."):
        return False
    number = before[:-1]
    if not _ORDINAL(number):
        return len(number) == 1 and number.isupper() and forms[word].islower()
    if forms[word][0].islower():
        return number != "I"
    if not forms[word][0].isupper():
        return False
    is_regnal = len(number) > 1 and number.isalpha()
    return bool(starts[first]) or (is_regnal and _is_name(forms[word], known))


def _is_name(form: str, known: WordList) -> bool:
    capital = known.describe([fold(form)])[0, _CAPITAL]
    return not 0 < capital < _LEAST_FOR_NAME
