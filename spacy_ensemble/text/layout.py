"""What whitespace says about sentences: paragraphs, and the items of lists."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np
import regex

from spacy_ensemble.text.folding import BLANK_SPACE, LINE_BREAK

NO_GAP, SPACE_GAP, LINE, PARAGRAPH = range(4)  # the whitespace after a word
START, UNDECIDED, INSIDE = 1, 0, -1  # whether a word starts a sentence
PARAGRAPH_BREAK = rf"{LINE_BREAK}{BLANK_SPACE}*+{LINE_BREAK}|\u2029"

_PARAGRAPH_BREAK, _LINE_BREAK = regex.compile(PARAGRAPH_BREAK), regex.compile(LINE_BREAK)
_MARKER = regex.compile(
    r"(?P<bullet>[•‣⁃◦▪▫●○■□►▶➢➤✓✔·])|(?P<dash>[-–—*+]) "
    r"|[(（]?(?:\d{1,2}\.)*(?:(?P<number>\d{1,3})|(?P<letter>\p{Latin})|(?P<roman>[ivx]+|[IVX]+))"
    r"(?:[.)] |[、）．])"
)
_LONGEST_MARKER = 6  # in words
_LEADS_IN = regex.compile(r"[:：\p{STerm}]")


@lru_cache(maxsize=256)
def gap_of(whitespace: str) -> int:
    if _PARAGRAPH_BREAK.search(whitespace):
        return PARAGRAPH
    return LINE if _LINE_BREAK.search(whitespace) else SPACE_GAP


def line_ends(gaps: np.ndarray) -> list[int]:
    return (gaps >= LINE).nonzero()[0].tolist()


def marks_of_layout(forms: Sequence[str], gaps: np.ndarray, ends: list[int]) -> np.ndarray:
    """Paragraphs and list items are a START, and what follows an item's marker is INSIDE.

    `ends` are the `line_ends`.
    """
    marks = np.zeros(len(forms), np.int64)
    lines = [0]
    for last in ends:
        if gaps[last] == PARAGRAPH:
            for start, size in _list_items(forms, gaps, lines):
                marks[start], marks[start + 1 : start + size + 1] = START, INSIDE
            marks[lines[0]], lines = START, []
        lines.append(last + 1)
    return marks


def _list_items(forms: Sequence[str], gaps: np.ndarray, lines: list[int]) -> list[tuple[int, int]]:
    """Where a paragraph's items start, and how many words their markers have.

    Wrapping can put a dash or a number first on a line too, so those need a second sign.
    """
    markers = [(start, *found) for start in lines if (found := _marker(forms, gaps, start))]
    if not markers:
        return []
    items = {start: size for start, size, match in markers if match["bullet"] or start == lines[0]}
    line_after = dict(pairwise(lines))
    latest: dict[str, tuple[int, int, regex.Match]] = {}
    for start, size, match in markers:
        if earlier := latest.get(match.lastgroup):
            before, its_size, its_match = earlier
            is_led_in = before in items or _LEADS_IN.fullmatch(forms[before - 1][-1])
            is_plausible = not match["dash"] or is_led_in or line_after[before] == start
            if is_plausible and _continues(its_match, match):
                items |= {before: its_size, start: size}
        latest[match.lastgroup] = start, size, match
    return list(items.items())


def _marker(forms: Sequence[str], gaps: np.ndarray, start: int) -> tuple[int, regex.Match] | None:
    if len(forms[start]) > 1 and forms[start].isalpha() and forms[start].strip("ivxIVX"):
        return None
    text, ends = "", []
    for word in range(start, min(start + _LONGEST_MARKER, len(forms))):
        text += forms[word] + " " * bool(gaps[word])
        ends.append(len(text))
        if gaps[word]:
            break
    match = _MARKER.match(text)
    size = sum(end <= match.end() + 1 for end in ends) if match else 0
    return (size, match) if match and size and gaps[start + size - 1] < LINE else None


def _continues(first: regex.Match, second: regex.Match) -> bool:
    if first["number"]:
        return int(second["number"]) in (1, int(first["number"]) + 1)
    if first["letter"]:
        return ord(second["letter"]) == ord(first["letter"]) + 1
    return bool(first["roman"]) or first[0] == second[0]
