"""UDPipe's MISC fields for where tokens stand, and for the whitespace between them."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from spacy_ensemble.treebank import Column, Sentence
from spacy_ensemble.treebank.sentence import BLANK, NO_SPACE, WIDTH, has_space_after

_RANGE = "TokenRange="
_CODES = {" ": r"\s", "\t": r"\t", "\r": r"\r", "\n": r"\n", "|": r"\p", "\\": r"\\"}
_CHARACTERS = {code: character for character, code in _CODES.items()}


def mark_spacing(sentences: Sequence[Sentence], data: str, *, ranges: bool, spaces: bool) -> None:
    """Turns the token ranges that `parse` writes for `data` into the fields that were asked for."""
    # `parse` counts CR LF as one character and a byte order mark as none; UDPipe counts them all.
    shift = data.startswith("\ufeff")
    breaks = [found.start() - shift - n for n, found in enumerate(re.finditer("\r\n", data))]
    tokens = []
    for cells, first in _token_rows(sentences):
        items = cells[first + Column.MISC].split("|")
        span = next(item for item in items if item.startswith(_RANGE))
        offsets = map(int, span.removeprefix(_RANGE).split(":"))
        start, end = (offset + shift + bisect_left(breaks, offset) for offset in offsets)
        place = items.index(span)
        items[place : place + 1] = [f"{_RANGE}{start}:{end}"] if ranges else []
        tokens.append((cells, first, items, start, end))
    for number, (cells, first, items, start, end) in enumerate(tokens):
        if spaces:
            following = tokens[number + 1][3] if number + 1 < len(tokens) else len(data)
            if start and not number:
                items.append(f"SpacesBefore={_escaped(data[:start])}")
            if data[start:end] != cells[first + Column.FORM]:
                items.append(f"SpacesInToken={_escaped(data[start:end])}")
            if data[end:following] != " " * (NO_SPACE not in items):
                is_last = end == len(data)
                items.append(
                    NO_SPACE if is_last else f"SpacesAfter={_escaped(data[end:following])}"
                )
        cells[first + Column.MISC] = "|".join(items) or BLANK


def original_text(sentences: Sequence[Sentence]) -> str:
    parts = []
    for cells, first in _token_rows(sentences):
        misc = cells[first + Column.MISC]
        fields = {
            name: _unescaped(value)
            for name, _, value in (item.partition("=") for item in misc.split("|"))
            if name.startswith("Spaces")
        }
        parts += [
            fields.get("SpacesBefore", ""),
            fields.get("SpacesInToken", cells[first + Column.FORM]),
            fields.get("SpacesAfter", " " * has_space_after(misc)),
        ]
    return "".join(parts)


def _escaped(text: str) -> str:
    """Rare spaces get their number, since readers would strip them or break the line there."""
    return re.sub(r"[\s|\\]", lambda found: _CODES.get(found[0], rf"\u{ord(found[0]):04X}"), text)


def _unescaped(text: str) -> str:
    def character(code: re.Match) -> str:
        return chr(int(code[1], 16)) if code[1] else _CHARACTERS.get(code[0], code[0])

    return re.sub(r"\\u([0-3][0-9A-F]{3})|\\.", character, text)


def _token_rows(sentences: Sequence[Sentence]) -> Iterator[tuple[list[str], int]]:
    """For each surface token, the list that holds its row, and where the row starts in it."""
    for sentence in sentences:
        multiword = {start: row for start, row in sentence.extra_rows if "-" in row[Column.ID]}
        word, length = 0, len(sentence)
        while word < length:
            row = multiword.get(word)
            yield (row, 0) if row else (sentence.cells, word * WIDTH)
            word = int(row[Column.ID].partition("-")[2]) if row else word + 1
