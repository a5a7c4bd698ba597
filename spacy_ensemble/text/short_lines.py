"""Tells a line that its writer ended, such as a heading, from one that was wrapped."""

from collections.abc import Sequence

import numpy as np
import regex

from spacy_ensemble.text.folding import UNSPACED
from spacy_ensemble.text.layout import PARAGRAPH

_NEIGHBOURS = 2  # lines on each side, which show how wide the text is
_LONGEST = 60  # in words: no more of a line is measured
_SHARE = 0.7  # of the width. Below 1, since lines in a proportional font vary
_UP_TO_LAST_BREAK = regex.compile(rf".*[ {UNSPACED}](?=.)|")
_UP_TO_FIRST_BREAK = regex.compile(rf"[^ {UNSPACED}]*")


def is_short(forms: Sequence[str], gaps: np.ndarray, ends: list[int], line: int) -> bool:
    """Whether the next line's first word would have fitted on this one, with room to spare.

    `ends` are the `line_ends`, and `line` is not the last of its paragraph.
    """

    def rows(number: int) -> list[str]:
        """Several, if a word holds a line break."""
        first = ends[number - 1] + 1 if number else 0
        words = range(first, min(ends[number] + 1, first + _LONGEST))
        return "".join(forms[w] + " " * bool(gaps[w]) for w in words).rstrip().splitlines()

    first = last = line
    while first > max(line - _NEIGHBOURS, 0) and gaps[ends[first - 1]] != PARAGRAPH:
        first -= 1
    while last < line + _NEIGHBOURS and gaps[ends[last]] != PARAGRAPH:
        last += 1
    # A line's last word says nothing, since a long address may stick out.
    near = (row for other in range(first, last + 1) for row in rows(other))
    width = max(_UP_TO_LAST_BREAK.match(row).end() for row in near)
    next_word = _UP_TO_FIRST_BREAK.match(rows(line + 1)[0])[0]
    return len(f"{rows(line)[-1]} {next_word}") < _SHARE * width
