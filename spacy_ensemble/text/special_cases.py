"""Strings whose tokens a user has fixed."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate

import regex

from spacy_ensemble.text.folding import UNSPACED, fold

_SPACED_LETTER = rf"[[\w]--[{UNSPACED}]]"
_NOT_IN_A_WORD = rf"(?!(?<={_SPACED_LETTER}){_SPACED_LETTER})"


class SpecialCases:
    """They match in any typography, and beside punctuation, but not inside a word."""

    def __init__(self, cases: Mapping[str, Sequence[str]]) -> None:
        """Each string, with its tokens."""
        self._cases = {fold(string): (string, tokens) for string, tokens in cases.items()}
        self._pattern = regex.compile(
            rf"{_NOT_IN_A_WORD}\L<cases>{_NOT_IN_A_WORD}", regex.V1, cases=list(self._cases)
        )

    def find(self, text: str) -> Iterator[tuple[str, list[int]]]:
        """In a folded text: each string that occurs, with its tokens' starts and its end."""
        for match in self._pattern.finditer(text) if self._cases else ():
            string, tokens = self._cases[match[0]]
            tails = reversed(list(accumulate(reversed(tokens), lambda tail, token: token + tail)))
            yield string, [*(match.end() - len(fold(tail)) for tail in tails), match.end()]
