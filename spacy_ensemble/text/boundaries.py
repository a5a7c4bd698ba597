"""What usually happens between two characters, in any language.

A situation is the families of the two, and of the character beyond a punctuation mark. The usual
mark holds in every situation where the treebank never departs from it; the model decides the rest.
"""

import numpy as np

from spacy_ensemble.compiling import deferred, in_place
from spacy_ensemble.text.characters import (
    CLOSING_BRACKET,
    EMOJI,
    FAMILY,
    HAN,
    HAN_NUMBER,
    KIND,
    LETTER,
    LOWER,
    NUMBER,
    OPENING_BRACKET,
    OTHER_UNSPACED,
    UPPER,
    WHITESPACE,
)

# What begins at a character: nothing, a token, or a further word of a multiword token. Format 1
# also marks tokens whose words are spelled otherwise. The model decides where the mark is OPEN.
INSIDE, TOKEN, WORD, CONTRACTION, OPEN = range(5)

_CONNECTORS = np.array(list(map(ord, "'-._·&׳״־")), np.uint32)  # inside a word
_SEPARATORS = np.array(list(map(ord, ",:/٫٬")), np.uint32)  # inside a number
_STOP, _QUOTE = ord("."), ord('"')
_LONG_WORD, _SPACED, _NEW_SENTENCE = 13, 14, 15  # in place of a family beyond
_LONGEST_ABBREVIATION = 4  # a stop after more letters is a situation of its own
_BITS = 21
# Families, for format 1: those that occur in words, other ASCII marks, and 0 for the rest.
_IN_WORDS, _OTHER_ASCII = 1, 2
_SORTS = np.zeros(129, np.int64)
_SORTS[[ord("!"), *range(_QUOTE + 1, 128)]] = _OTHER_ASCII
_SORTS[[*range(LETTER, OTHER_UNSPACED + 1), *map(ord, "'.-:/@#&_*+=<>~^\\|%$")]] = _IN_WORDS


def situations_and_marks(characters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Before each character: its situation, and the usual mark. Whitespace has 0 and INSIDE.

    One more mark stands for the end of the text.
    """
    situations, marks = np.zeros(len(characters), np.int64), np.zeros(len(characters) + 1, np.int8)
    _examine(characters, situations, marks)
    return situations, marks


def parts_of(situations: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The families before and after, and whether a space lies between."""
    before, after = situations >> (_BITS + 4), (situations >> 4) & (2**_BITS - 1)
    return before, after, situations & 15 == _SPACED


@deferred
def open_listed(situations: np.ndarray, listed: np.ndarray, marks: np.ndarray) -> None:
    """Marks the situations in a sorted list as OPEN, and replaces each by its place there."""
    latest, low, high = -1, 0, 0
    for index in range(len(situations)):
        if situations[index] and situations[index] != latest:
            latest, low, high = situations[index], 0, len(listed)
        while high - low > 1:
            middle = (low + high) >> 1
            low, high = (low, middle) if latest < listed[middle] else (middle, high)
        if high and listed[low] == situations[index]:
            marks[index] = OPEN
        situations[index] = low


@in_place
def open_as_format_1(situations: np.ndarray, joins_spaces: bool, marks: np.ndarray) -> None:
    """Its model is asked inside words, and about the punctuation that any treebank has."""
    for index in range(len(situations)):
        before, after = situations[index] >> (_BITS + 4), (situations[index] >> 4) & (2**_BITS - 1)
        beyond, one, other = (
            situations[index] & 15,
            _SORTS[min(before, 128)],
            _SORTS[min(after, 128)],
        )
        if beyond == _SPACED:
            is_open = joins_spaces and before == LETTER and after == LETTER
        elif one == _OTHER_ASCII or other == _OTHER_ASCII:
            is_open = one * other > 0 and (beyond > 0 or (before > EMOJI and after > EMOJI))
        else:
            is_open = one * other > 0
        if is_open:
            marks[index] = OPEN


@deferred
def _examine(characters: np.ndarray, situations: np.ndarray, marks: np.ndarray) -> None:
    letters = 0
    for index in range(len(characters)):
        after = np.int64(characters[index, FAMILY])
        is_long, letters = letters > _LONGEST_ABBREVIATION, letters + 1 if after == LETTER else 0
        if after == WHITESPACE:
            continue
        marks[index] = TOKEN
        previous = index - 1
        if previous >= 0 and characters[previous, FAMILY] == WHITESPACE:
            previous -= 1
        if previous < 0 or characters[previous, FAMILY] == WHITESPACE:
            continue
        before = np.int64(characters[previous, FAMILY])
        beyond: int | np.int64 = 0
        if previous < index - 1:
            beyond = _SPACED
        elif before <= OTHER_UNSPACED and after <= OTHER_UNSPACED:
            is_han = HAN <= before <= HAN_NUMBER and HAN <= after <= HAN_NUMBER
            if before == after or is_han or before + after == LETTER + NUMBER:
                marks[index] = INSIDE
        elif before == after:
            kind = characters[index, KIND]
            if after not in (EMOJI, _QUOTE) and kind not in (OPENING_BRACKET, CLOSING_BRACKET):
                marks[index] = INSIDE
        else:
            middle = index if before <= OTHER_UNSPACED else previous
            if 0 < middle < len(characters) - 1:
                left, right = characters[middle - 1, FAMILY], characters[middle + 1, FAMILY]
                if LETTER <= left <= OTHER_UNSPACED and LETTER <= right <= OTHER_UNSPACED:
                    beyond = np.int64(right if middle == index else left)
                    mark, joins = characters[middle, FAMILY], False
                    for place in range(len(_CONNECTORS)):
                        joins |= mark == _CONNECTORS[place] and left <= NUMBER and right <= NUMBER
                    for place in range(len(_SEPARATORS)):
                        joins |= mark == _SEPARATORS[place] and left == NUMBER and right == NUMBER
                    cases = characters[middle - 1, KIND], characters[middle + 1, KIND]
                    if mark == _STOP and cases[0] == LOWER and cases[1] == UPPER:
                        beyond = _NEW_SENTENCE
                    elif joins:
                        marks[index] = INSIDE
        if after == _STOP and is_long and not beyond:
            beyond = _LONG_WORD
        situations[index] = (before << (_BITS + 4)) | (after << 4) | beyond
