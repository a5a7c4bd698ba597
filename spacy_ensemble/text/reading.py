"""A text as the tokenizer reads it: folded and evenly spaced, with the way back to the original."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import regex

from spacy_ensemble.text.characters import EMOJI_PATTERN
from spacy_ensemble.text.folding import INVISIBLE, PLAIN_CHARACTERS, PLAIN_FORMS, WRAP, fold
from spacy_ensemble.text.layout import PARAGRAPH, gap_of

PARAGRAPH_MARK = "\u2029"
BETWEEN_PARAGRAPHS = PARAGRAPH_MARK * 4  # as far as a template reaches

_ODD_WHITESPACE = r"[\s\x1c-\x1f]{2,}|[^\S ]|[\x1c-\x1f]"
_EXTENDS = r"\p{GCB=Extend}\p{GCB=SpacingMark}\p{GCB=V}\p{GCB=T}\p{NFC_QC=M}\u200d"
_EXTENDS += INVISIBLE.strip("[]")
_LONG_FORMS = "".join(mark for mark, plain in PLAIN_FORMS.items() if len(plain) > 1)
_ODD_CHARACTER = rf"[{_EXTENDS}\p{{Regional_Indicator}}\p{{NFC_QC=N}}{_LONG_FORMS}]"
_HAS_ODD_CHARACTER = regex.compile(_ODD_CHARACTER).search
_PLAIN_RUN = re.compile(f"[ '{PLAIN_CHARACTERS}]+")
_IS_PLAIN = _PLAIN_RUN.fullmatch
_FIND_WHITESPACE = re.compile(r"\s(?:\s+|(?<! ))").finditer  # the same runs, found much faster
_FIND_ALL = regex.compile(f"{_ODD_WHITESPACE}|{_ODD_CHARACTER}").finditer
_EXTENDING = regex.compile(f"[{_EXTENDS}]")
_CLUSTER = regex.compile(rf"{INVISIBLE}*+(?:(?![\s\x1c-\x1f])\X[{_EXTENDS}]*+)?")
_WRAP = regex.compile(WRAP)
_TYPOGRAPHIC = re.compile(f"[{''.join(PLAIN_FORMS)}]")


class Reading(NamedTuple):
    """Characters that stand for the same stretch of the original are never cut apart."""

    text: str
    # Of each character, in the original. None if the two texts match one to one.
    starts: np.ndarray | None = None
    ends: np.ndarray | None = None

    @classmethod
    def of(cls, original: str) -> "Reading":
        if "  " not in original and _IS_PLAIN(original):
            return cls(original)
        changes = list(_changes(original))
        if not changes:
            return cls(_with_plain_marks(original))
        parts: list[str] = []
        position = 0
        copies, ends = np.ones(len(original), np.int64), np.arange(1, len(original) + 1)
        for start, end, replacement in changes:
            parts += original[position:start], replacement
            copies[start:end], position = 0, end
            copies[start], ends[start] = len(replacement), end
        starts = np.arange(len(original)).repeat(copies)
        return cls(_with_plain_marks("".join(parts) + original[position:]), starts, ends[starts])

    def line_end_hyphens(self) -> list[int]:
        """Those that the next line follows without a space."""
        if self.starts is None or self.ends is None or "-" not in self.text:
            return []
        before_wraps = (self.starts[1:] > self.ends[:-1]).nonzero()[0].tolist()
        return [place for place in before_wraps if self.text[place] == "-"]

    def without(self, places: list[int]) -> "Reading":
        assert self.starts is not None and self.ends is not None
        cuts = pairwise([-1, *places, len(self.text)])
        text = "".join(self.text[start + 1 : end] for start, end in cuts)
        return Reading(text, np.delete(self.starts, places), np.delete(self.ends, places))


def _with_plain_marks(text: str) -> str:
    return text if text.isascii() else _TYPOGRAPHIC.sub(lambda mark: PLAIN_FORMS[mark[0]], text)


def _changes(text: str) -> Iterator[tuple[int, int, str]]:
    """Runs of whitespace and grapheme clusters, each with what is read in its place."""
    is_simple = text.isascii() or not _HAS_ODD_CHARACTER("".join(set(_PLAIN_RUN.sub("", text))))
    if is_simple and text.isprintable() and "  " not in text:
        return
    end = 0
    for match in _FIND_WHITESPACE(text) if is_simple else _FIND_ALL(text):
        start = match.start()
        if start < end:
            continue
        if match[0].isspace():
            end = match.end()
            is_paragraph = gap_of(match[0]) == PARAGRAPH
            yield (
                start,
                end,
                BETWEEN_PARAGRAPHS if is_paragraph else " " * (not _WRAP.match(text, start)),
            )
            continue
        if start > end and _EXTENDING.match(match[0]) and not text[start - 1].isspace():
            start -= 1
        cluster = _CLUSTER.match(text, start)[0].split()[0]
        end, folded = start + len(cluster), fold(cluster)
        yield start, end, folded[0] if EMOJI_PATTERN.match(folded) else folded
