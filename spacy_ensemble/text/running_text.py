"""A treebank as the running text that it was made from."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import regex

from spacy_ensemble.text.folding import UNSPACED
from spacy_ensemble.text.layout import NO_GAP, PARAGRAPH, SPACE_GAP
from spacy_ensemble.treebank import Column, Sentence
from spacy_ensemble.treebank.sentence import column_of

_MEAN_PARAGRAPH = 12  # in sentences, for a treebank that marks none
_LEAST_SHARE_ATTACHED = 0.05  # of its stops and commas, in a treebank that records spacing
_ATTACHES_LEFT = regex.compile(
    rf"[\p{{Term}}\p{{Pe}}…%”»]+|['’]\p{{L}}{{1,2}}|(?i:n['’]t)|[{UNSPACED}].*"
)
_ATTACHES_RIGHT = regex.compile(rf"[\p{{Ps}}“«¿¡$#]|\p{{L}}+['’]|.*[{UNSPACED}]")
_STOP = regex.compile(r"\p{Term}")
_VERB_FORM = regex.compile(r"VerbForm=\w+")


@dataclass(frozen=True)
class RunningText:
    """Words are numbered through the whole text."""

    forms: list[str]
    tags: list[str]  # UPOS, with the kind of a verb
    gaps: np.ndarray  # after each word
    is_start: np.ndarray  # of a sentence
    joined_typos: list[int]  # words with no space before them that are typos, or should have one
    tokens: list[tuple[str, int, int]]  # the text of each, and the range of its words

    @classmethod
    def of(cls, sentences: Sequence[Sentence]) -> "RunningText":
        """Spacing and paragraphs that the treebank does not record are made up."""
        forms = column_of(sentences, Column.FORM)
        gaps, is_start = np.full(len(forms), NO_GAP), np.zeros(len(forms), bool)
        tokens, spaces, first = [], [], 0
        for sentence in sentences:
            is_start[first] = True
            for token in sentence.tokens():
                tokens.append((token.text, first + token.start, first + token.end))
                spaces.append(token.space_after)
            first += len(sentence)
        texts = [text for text, _, _ in tokens]
        spaces = spaces if _records_spacing(texts, spaces) else _usual_spacing(texts, spaces)
        gaps[[end - 1 for _, _, end in tokens]] = np.where(spaces, SPACE_GAP, NO_GAP)
        gaps[np.flatnonzero(is_start)[_paragraph_starts(sentences)] - 1] = PARAGRAPH
        feats = column_of(sentences, Column.FEATS)
        kinds = {cell: "".join(_VERB_FORM.findall(cell)) for cell in set(feats)}
        tags = list(
            map(str.__add__, column_of(sentences, Column.UPOS), map(kinds.__getitem__, feats))
        )
        is_typo = np.array(["Typo=Yes" in cell for cell in feats], bool)
        misc = column_of(sentences, Column.MISC)[:-1]
        is_typo[1:] |= np.array(["CorrectSpaceAfter=Yes" in cell for cell in misc], bool)
        joined_typos = np.flatnonzero(is_typo & (np.roll(gaps, 1) == NO_GAP)).tolist()
        return cls(forms, tags, gaps, is_start, joined_typos, tokens)

    @property
    def text(self) -> str:
        gaps, whitespace = self.gaps.tolist(), {NO_GAP: "", SPACE_GAP: " ", PARAGRAPH: "\n\n"}
        return "".join(text + whitespace[gaps[end - 1]] for text, _, end in self.tokens)

    def folds(self, count: int) -> np.ndarray:
        """Each word's fold: a stretch of whole sentences, so that topics stay apart."""
        sentence = self.is_start.cumsum() - 1
        return sentence * count // (sentence[-1] + 1)


def _paragraph_starts(sentences: Sequence[Sentence]) -> np.ndarray:
    """The first sentence is one, and so the last word ends a paragraph."""
    is_marked = [
        any(line[1:].lstrip().startswith(("newpar", "newdoc")) for line in sentence.comments)
        for sentence in sentences
    ]
    if sum(is_marked) > 0.9 * len(sentences):  # as if each sentence stood alone: nothing to learn
        is_marked = [False] * len(sentences)
    rng, is_rare = random.Random(0), sum(is_marked) * _MEAN_PARAGRAPH < len(sentences)
    found = (marked or (is_rare and rng.random() < 1 / _MEAN_PARAGRAPH) for marked in is_marked[1:])
    return np.fromiter(chain([True], found), bool)


def _records_spacing(tokens: list[str], spaces: list[bool]) -> bool:
    stops = set(filter(_STOP.fullmatch, set(tokens)))
    before_stops = [
        space for space, token in zip(spaces, tokens[1:], strict=False) if token in stops
    ]
    return before_stops.count(False) >= _LEAST_SHARE_ATTACHED * len(before_stops)


def _usual_spacing(tokens: list[str], spaces: list[bool]) -> list[bool]:
    spaces, is_quoted = spaces.copy(), False
    for place, token in enumerate(tokens):
        is_quoted ^= token == '"'
        if place and (_ATTACHES_LEFT.fullmatch(token) or (token == '"' and not is_quoted)):
            spaces[place - 1] = False
        if _ATTACHES_RIGHT.fullmatch(token) or (token == '"' and is_quoted):
            spaces[place] = False
    return spaces
