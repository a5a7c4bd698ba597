"""Text as arrays: each character's lower-case letter, Unicode category and family."""

import codecs
import sys
import unicodedata

import numpy as np
import regex

from spacy_ensemble.compiling import deferred
from spacy_ensemble.text.folding import UNSPACED

# Kinds. Punctuation and symbols have higher numbers.
SPACE, LOWER, UPPER, DIGIT = range(1, 5)
_KINDS = {"Ll": LOWER, "Lm": LOWER, "Lo": LOWER, "Lu": UPPER, "Lt": UPPER}
_KINDS |= dict.fromkeys(("Mn", "Mc", "Me", "Cf"), LOWER) | dict.fromkeys(("Nd", "Nl", "No"), DIGIT)
_KINDS |= {name: kind for kind, name in enumerate("Po Pd Ps Pe Pi Pf Pc Sc Sm Sk So".split(), 5)}
OPENING_BRACKET, CLOSING_BRACKET = _KINDS["Ps"], _KINDS["Pe"]
_OTHER = 20

# Families. Each punctuation mark and symbol is one of its own, numbered by its code point.
WHITESPACE, LETTER, NUMBER, HAN, HAN_NUMBER, HIRAGANA, KATAKANA, OTHER_UNSPACED = range(1, 9)
CONTROL, EMOJI = 9, 10
EMOJI_PATTERN = regex.compile(
    r"[\p{Extended_Pictographic}\p{Regional_Indicator}\p{Emoji_Modifier}]"
)
_SCRIPTS = {
    HAN: regex.compile(r"\p{Han}"),
    HIRAGANA: regex.compile(r"\p{Hiragana}"),
    KATAKANA: regex.compile(r"[\p{Katakana}ー]"),
    OTHER_UNSPACED: regex.compile(f"[{UNSPACED}]"),
}

_ENCODE = codecs.getencoder("utf-32-le")  # `str.encode` would look it up each time
CHAR, KIND, FAMILY = range(3)
# Filled as characters turn up; pages that stay empty take no memory.
_TABLE = np.zeros((sys.maxunicode + 1, 3), np.uint32)


def code_points(text: str) -> np.ndarray:
    return np.frombuffer(_ENCODE(text, "surrogatepass")[0], np.uint32)


def describe_characters(text: str) -> np.ndarray:
    """A row of CHAR, KIND and FAMILY for each character. All digits read as 0."""
    codes, rows = code_points(text), np.empty((len(text), 3), np.uint32)
    while not _look_up(_TABLE, codes, rows):
        for code in set(codes[rows[:, FAMILY] == 0].tolist()):
            _TABLE[code] = _describe(chr(code))
    return rows


@deferred
def _look_up(table: np.ndarray, codes: np.ndarray, rows: np.ndarray) -> bool:
    """Says whether the table had them all."""
    is_complete = True
    for index in range(len(codes)):
        for column in range(FAMILY + 1):
            rows[index, column] = table[codes[index], column]
        is_complete &= rows[index, FAMILY] != 0
    return is_complete


def in_one_case(characters: np.ndarray, kind: int) -> np.ndarray:
    """The same text in LOWER or UPPER case."""
    changed = characters.copy()
    is_letter = np.isin(characters[:, KIND], (LOWER, UPPER)) & (characters[:, FAMILY] == LETTER)
    changed[is_letter, KIND] = kind
    return changed


def _describe(char: str) -> tuple[int, int, int]:
    kind = SPACE if char.isspace() else _KINDS.get(unicodedata.category(char), _OTHER)
    return ord("0" if char.isdigit() else char.lower()[0]), kind, _family(char, kind)


def _family(char: str, kind: int) -> int:
    if kind == SPACE:
        return WHITESPACE
    if EMOJI_PATTERN.match(char):
        return EMOJI
    if kind > DIGIT:
        return ord(char) if char > " " else CONTROL
    script = next((family for family, pattern in _SCRIPTS.items() if pattern.match(char)), LETTER)
    if script == HAN and char.isnumeric():
        return HAN_NUMBER
    return NUMBER if kind == DIGIT else script


_TABLE[:128] = [_describe(chr(code)) for code in range(128)]
