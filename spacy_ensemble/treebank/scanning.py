"""Reads the arcs of many sentences straight from their bytes, without making a string a cell."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from spacy_ensemble.compiling import compiled
from spacy_ensemble.numbering import numbered
from spacy_ensemble.treebank.sentence import NO_HEAD, WIDTH, Column, with_ud_root

_TAB, _NEWLINE, _HASH, _BLANK, _ZERO, _HYPHEN, _DOT, _SPACE = b"\t\n#_0-. "
_FORM, _HEAD, _DEPREL = map(int, (Column.FORM, Column.HEAD, Column.DEPREL))
_NOT_A_NUMBER = 10**9


class Arcs(NamedTuple):
    lengths: np.ndarray
    forms: bytes  # joined by tabs, and sentences by line breaks
    heads: np.ndarray
    labels: np.ndarray  # places in `label_names`
    label_names: tuple[str, ...]


def scan_arcs(blocks: Iterable[str]) -> Arcs | None:
    """None if a row is faulty or untidy; `parse_block` then reads it or says why not."""
    text = "\n\n".join([*blocks, ""]).encode()
    is_sound, lengths, forms, heads, keys, spans = _scan(
        np.frombuffer(text, np.uint8), text.count(b"\n")
    )
    if not is_sound:
        return None
    _, firsts, labels = np.unique(keys, return_index=True, return_inverse=True)
    spelled = with_ud_root([text[start:end].decode() for start, end in spans[firsts].tolist()])
    names, places = numbered(spelled, np.int32)
    return Arcs(lengths, forms.tobytes(), heads, places[labels], tuple(names))


@compiled
def _scan(text: np.ndarray, lines: int) -> tuple:
    lengths, forms = np.zeros(lines, np.int64), np.empty(len(text), np.uint8)
    heads, keys = np.empty(lines, np.int32), np.zeros(lines, np.int64)
    spans = np.empty((lines, 2), np.int64)
    starts = np.empty(WIDTH + 1, np.int64)  # of the row's cells
    is_sound = True
    at = words = sentences = letters = highest = range_end = 0
    while is_sound and at < len(text):
        starts[0], cells = at, 1
        while text[at] != _NEWLINE:
            if text[at] == _TAB:
                starts[min(cells, WIDTH)] = at + 1
                cells += 1
            at += 1
        at += 1
        starts[WIDTH] = at
        mark = _place_of_mark(text, starts[0], starts[1]) if cells == WIDTH else 0
        is_untidy = cells != WIDTH or text[at - 2] == _SPACE
        for cell in range(WIDTH):
            is_untidy |= starts[cell + 1] == starts[cell] + 1
        if text[starts[0]] == _NEWLINE:
            is_sound = lengths[sentences] >= max(1, highest, range_end)
            forms[letters] = _NEWLINE
            sentences, letters, highest = sentences + 1, letters + 1, 0
            range_end = 0
        elif text[starts[0]] == _HASH:
            is_sound = lengths[sentences] == range_end == 0
        elif is_untidy:
            is_sound = False
        elif mark > 0:
            first = _number(text, starts[0], mark)
            last = _number(text, mark + 1, starts[1] - 1)
            is_sound = 0 <= first < _NOT_A_NUMBER and 1 <= last < _NOT_A_NUMBER
            if text[mark] == _HYPHEN:
                is_sound &= range_end < first == lengths[sentences] + 1 <= last
                range_end = last
        else:
            lengths[sentences] += 1
            is_sound = _number(text, starts[0], starts[1] - 1) == lengths[sentences]
            for place in range(starts[_FORM], starts[_FORM + 1]):
                forms[letters] = text[place]
                letters += 1
            heads[words] = _number(text, starts[_HEAD], starts[_HEAD + 1] - 1)
            highest = max(highest, heads[words])
            spans[words, 0], spans[words, 1] = starts[_DEPREL], starts[_DEPREL + 1] - 1
            for place in range(spans[words, 0], spans[words, 1]):
                keys[words] = (keys[words] ^ text[place]) * 0x100000001B3
            words += 1
    return is_sound, lengths[:sentences], forms[:letters], heads[:words], keys[:words], spans


@compiled(inline="always")
def _place_of_mark(text: np.ndarray, start: int, end: int) -> int:
    """In the id of a multiword token or an empty node; 0 for any other."""
    found = 0
    for place in range(start + 1, end):
        if text[place] == _HYPHEN or text[place] == _DOT:
            found = place
    return found


@compiled(inline="always")
def _number(text: np.ndarray, start: int, end: int) -> int:
    if end == start + 1 and text[start] == _BLANK:
        return NO_HEAD
    value = _NOT_A_NUMBER if text[start] == _ZERO and end > start + 1 else 0
    for place in range(start, end):
        digit: Any = np.int64(text[place]) - _ZERO
        value = min(10 * value + digit, _NOT_A_NUMBER) if 0 <= digit <= 9 else _NOT_A_NUMBER
    return value
