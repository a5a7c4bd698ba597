"""One text on its way through the tokenizer: how it is read, and from its pieces back to it."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from spacy_ensemble.text.boundaries import INSIDE, TOKEN, WORD
from spacy_ensemble.text.contractions import Spelling, cased_like
from spacy_ensemble.text.folding import written_form
from spacy_ensemble.text.hyphenation import is_typesetters
from spacy_ensemble.text.reading import Reading
from spacy_ensemble.text.special_cases import SpecialCases
from spacy_ensemble.text.word_list import WordList


@dataclass(slots=True)
class Tokens:
    """The stretches of a text that become spaCy tokens. They cover all but its whitespace."""

    starts: list[int]
    ends: list[int]
    continuing: list[int] = field(default_factory=list)  # further words of a multiword token
    words: dict[int, Spelling] = field(default_factory=dict)  # where they differ from the text
    special: list[tuple[int, str]] = field(default_factory=list)  # cases, by their first token


# From a reading, its tokens and their marks: the words that are spelled otherwise, by token.
Respell = Callable[[str, Tokens, list[int]], dict[int, Spelling]]


class Source(NamedTuple):
    text: str
    reading: Reading
    seams: list[int]  # where the reading joins a broken word
    own_hyphens: list[int]  # the text's other hyphens at line ends
    cases: list[tuple[str, list[int]]]  # from `SpecialCases.find`

    @classmethod
    def of(cls, text: str, special: SpecialCases | None, known: WordList) -> "Source":
        """With broken words joined."""
        reading, seams, own = Reading.of(text), [], []
        if reading.starts is not None and (hyphens := reading.line_end_hyphens()):
            breaks = [place for place in hyphens if is_typesetters(reading.text, place, known)]
            seams = [place - number for number, place in enumerate(breaks)]
            own = reading.starts[sorted(set(hyphens) - set(breaks))].tolist()
            reading = reading.without(breaks)
        return cls(text, reading, seams, own, [*special.find(reading.text)] if special else [])

    def fix(self, marks: np.ndarray, offset: int) -> None:
        """Set the marks that are not the model's to decide. The reading starts at `offset`."""
        starts = self.reading.starts
        if self.cases or starts is not None:
            marks = marks[offset : offset + len(self.reading.text) + 1]
        for _, bounds in self.cases:
            marks[bounds[0] : bounds[-1]], marks[bounds] = INSIDE, TOKEN
        if starts is not None:
            marks[1:-1][starts[1:] == starts[:-1]] = INSIDE
            marks[self.seams] = INSIDE

    def tokens(self, pieces: np.ndarray, respell: Respell) -> Tokens:
        """`pieces` are starts, ends and marks in the reading."""
        text, reading, _, own_hyphens, cases = self
        starts, ends, kinds = pieces.tolist()
        tokens = Tokens(starts, ends)
        if WORD in kinds:
            tokens.continuing = [place for place, kind in enumerate(kinds) if kind == WORD]
        found = respell(reading.text, tokens, kinds)
        for name, bounds in cases:
            first = bisect_left(starts, bounds[0])
            tokens.special.append((first, name))
            for place in range(first, bisect_left(starts, bounds[-1])):
                found.pop(place, None)
        if reading.starts is not None and reading.ends is not None:
            tokens.starts = reading.starts[pieces[0]].tolist()
            tokens.ends = reading.ends[pieces[1] - 1].tolist()
        tokens = _with_contractions(text, tokens, found) if found else tokens
        for hyphen in own_hyphens:  # models would read the word without it
            place = bisect_right(tokens.starts, hyphen) - 1
            if tokens.ends[place] > hyphen + 1:
                token = text[tokens.starts[place] : tokens.ends[place]]
                tokens.words.setdefault(place, (written_form(token),))
        return tokens


def _with_contractions(text: str, pieces: Tokens, found: dict[int, Spelling]) -> Tokens:
    """A token stays whole if any of its pieces is spelled otherwise than its words."""
    continuing, ends = set(pieces.continuing), pieces.ends.copy()
    merged: set[int] = set()
    words: dict[int, Spelling] = {}
    for first in found:
        if first in merged:
            continue
        while first in continuing:
            first -= 1
        place = first
        spelling: list[str] = []
        while place == first or place in continuing:
            piece = text[pieces.starts[place] : pieces.ends[place]]
            spelling += cased_like(piece, found[place]) if place in found else [written_form(piece)]
            place += 1
        merged.update(range(first + 1, place))
        words[first], ends[first] = tuple(spelling), ends[place - 1]
    if not merged:
        pieces.words = words
        return pieces
    kept = [place for place in range(len(ends)) if place not in merged]
    number = dict(zip(kept, range(len(kept)), strict=True))
    return Tokens(
        [pieces.starts[place] for place in kept],
        [ends[place] for place in kept],
        [number[place] for place in pieces.continuing if place in number],
        {number[place]: spelling for place, spelling in words.items()},
        [(number[place], name) for place, name in pieces.special if place in number],
    )
