"""Text as arrays of lower-case letters and of Unicode categories."""

import unicodedata
from collections.abc import Callable

import numpy as np

SPACE, LOWER, UPPER, DIGIT = range(1, 5)  # punctuation and symbols have higher numbers
_KINDS = {"Ll": LOWER, "Lm": LOWER, "Lo": LOWER, "Lu": UPPER, "Lt": UPPER}
_KINDS |= dict.fromkeys(("Mn", "Mc", "Me", "Cf"), LOWER) | dict.fromkeys(("Nd", "Nl", "No"), DIGIT)
_KINDS |= {
    name: kind
    for kind, name in enumerate(
        ["Po", "Pd", "Ps", "Pe", "Pi", "Pf", "Pc", "Sc", "Sm", "Sk", "So"], 5
    )
}
_OTHER = 20
_PLAIN = dict(zip("’‘“”", "''\"\"", strict=True))  # treebanks often lack the curly forms


class _Translation(dict[int, int]):
    def __init__(self, translate: Callable[[str], int]) -> None:
        self._translate = translate

    def __missing__(self, code: int) -> int:
        char = chr(code)
        self[code] = self._translate(_PLAIN.get(char, char))
        return self[code]


_LETTERS = _Translation(lambda char: ord("0" if char.isdigit() else char.lower()[0]))
_CATEGORIES = _Translation(
    lambda char: SPACE if char.isspace() else _KINDS.get(unicodedata.category(char), _OTHER)
)


def letters_and_kinds(text: str) -> tuple[np.ndarray, np.ndarray]:
    letters = text.translate(_LETTERS).encode("utf-32-le", "surrogatepass")
    return np.frombuffer(letters, np.uint32), np.frombuffer(
        text.translate(_CATEGORIES).encode(), np.uint8
    )
