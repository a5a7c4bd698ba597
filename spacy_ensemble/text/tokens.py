"""Learns a treebank's tokens, and the words inside its multiword tokens."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from numba import njit

from spacy_ensemble.text import windows
from spacy_ensemble.text.characters import DIGIT, SPACE, letters_and_kinds
from spacy_ensemble.text.windows import mix
from spacy_ensemble.treebank import Sentence

# What begins at a character: nothing, a token, a further word of a token that is its words put
# end to end (Turkish), or a token whose words are spelled otherwise (French "du").
INSIDE, TOKEN, WORD, CONTRACTION = range(4)

# A chunk lies between spaces, and a run is letters and digits or else punctuation. "Before" and
# "after" hash them up to this character and from it on.
_ATTRIBUTES = tuple(
    "char kind chunk_before chunk_after run_before run_after previous next url".split()
)
_CHAR, _KIND, _CHUNK_BEFORE, _CHUNK_AFTER, _RUN_BEFORE, _RUN_AFTER, _PREVIOUS, _NEXT, _URL = range(
    9
)
_TEMPLATES = windows.compile_templates(
    """kind-1&kind+0 kind-2&kind-1&kind+0&kind+1 kind-3&kind-2&kind-1&kind+0&kind+1&kind+2
    char-1&char+0 char-1&kind+0&kind-2 kind-1&char+0&kind+1 char-1&char+0&char+1
    char-2&char-1&char+0
    char+0&char+1&char+2&kind-1 char-3&char-2&char-1&kind+0 char-2&char-1&char+0&char+1
    char+0&char+1&char+2&char+3&kind-1 chunk_before+0&kind+0 chunk_after+0&kind-1
    chunk_before+0&chunk_after+0 run_before+0&char+0 run_after+0&kind-1 run_after+0&char-1
    run_before+0&run_after+0 run_after+0&char-1&char-2&char-3 run_after+0&char-1&char-2
    run_before-1&char-1&kind+0 char+0&run_after+1&kind-1 url+0&kind-1&char+0 url+0&char-1&kind+0
    run_after+0&next+0 run_after+0&previous+0 run_after+0&char-4&char-3&char-2&char-1""",
    _ATTRIBUTES,
)
_ROWS = 2**18


@dataclass(slots=True)
class Piece:
    """A stretch of the text that becomes one spaCy token."""

    start: int
    end: int
    continues_token: bool = False
    forms: tuple[str, ...] = ()  # its words, where they differ from its text


@dataclass(frozen=True)
class TokenModel:
    weights: np.ndarray
    contractions: dict[str, list[str]]
    joins_spaces: bool  # whether the treebank has words like "1 000"

    @classmethod
    def train(cls, sentences: Sequence[Sentence]) -> "TokenModel":
        texts: list[str] = []
        expansions: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
        marks: dict[int, int] = {}
        size = 0
        for sentence in sentences:
            forms = sentence.forms
            for token in sentence.tokens():
                words = forms[token.start : token.end]
                marks[size] = TOKEN
                if "".join(words) == token.text:
                    marks |= {size + cut: WORD for cut in accumulate(map(len, words[:-1]))}
                else:
                    marks[size] = CONTRACTION
                    expansions[token.text.lower()][tuple(word.lower() for word in words)] += 1
                texts.append(token.text + " " * token.space_after)
                size += len(texts[-1])
        items = _describe("".join(texts))
        classes = np.zeros(size, np.int64)
        classes[list(marks)] = list(marks.values())
        positions = np.flatnonzero(items[:, _KIND])
        weights = np.zeros((_ROWS, 4), np.float32)
        windows.train(weights, _TEMPLATES, items, positions, classes[positions])
        return cls(
            weights,
            {text: list(found.most_common(1)[0][0]) for text, found in expansions.items()},
            any(" " in text.strip() for text in texts),
        )

    def split(self, text: str) -> list[Piece]:
        """The pieces cover all of `text` but its whitespace."""
        items = _describe(text)
        positions = np.flatnonzero(items[:, _KIND])
        scores = windows.class_scores(self.weights, _TEMPLATES, items, positions)
        pieces: list[Piece] = []
        for start, end, mark in _cut(scores, positions, self.joins_spaces).tolist():
            if mark == CONTRACTION and (words := self.contractions.get(text[start:end].lower())):
                pieces += spread(text, start, end, _cased_like(text[start:end], words))
            else:
                pieces.append(Piece(start, end, mark == WORD))
        return pieces


def spread(text: str, start: int, end: int, words: Sequence[str]) -> Iterator[Piece]:
    """Give each word of a multiword token some of its characters.

    With fewer characters than words, as in Portuguese "à", the last piece holds the rest.
    """
    count = min(len(words), end - start)
    for index, word in enumerate(words[:count]):
        is_last = index == count - 1
        cut = end if is_last else min(start + len(word), end - (count - 1 - index))
        forms = tuple(words[index:]) if is_last else (word,)
        yield Piece(start, cut, index > 0, () if forms == (text[start:cut],) else forms)
        start = cut


def _cased_like(token: str, words: list[str]) -> list[str]:
    if len(token) > 1 and token.isupper():
        return [word.upper() for word in words]
    return [words[0].capitalize(), *words[1:]] if token[0].isupper() else words


def _describe(text: str) -> np.ndarray:
    return _attributes(*letters_and_kinds(text))


@njit(cache=True)
def _attributes(letters: np.ndarray, kinds: np.ndarray) -> np.ndarray:
    """Whitespace has all attributes 0, like what lies beyond the text's ends."""
    items = np.zeros((len(letters), len(_ATTRIBUTES)), np.uint32)
    for index in range(len(letters)):
        if kinds[index] != SPACE:
            items[index, _CHAR], items[index, _KIND] = letters[index], kinds[index]
    start = previous_start = previous_end = 0
    previous = np.uint64(0)
    while start < len(letters):
        end = start
        while end < len(letters) and kinds[end] != SPACE:
            end += 1
        if end > start:
            _hash_chunk(letters, kinds, items, range(start, end), _CHUNK_BEFORE, _RUN_BEFORE)
            whole = _hash_chunk(
                letters, kinds, items, range(end - 1, start - 1, -1), _CHUNK_AFTER, _RUN_AFTER
            )
            items[start:end, _URL] = _url_likeness(letters[start:end], kinds[start:end])
            items[start:end, _PREVIOUS] = previous
            items[previous_start:previous_end, _NEXT] = whole
            previous, previous_start, previous_end = whole, start, end
        start = end + 1
    return items


@njit(cache=True)
def _hash_chunk(
    letters: np.ndarray, kinds: np.ndarray, items: np.ndarray, indices: range, chunk: int, run: int
) -> np.uint64:
    chunk_hash = run_hash = np.uint64(0)
    was_letter = True
    for index in indices:
        if chunk == _CHUNK_BEFORE:
            items[index, chunk], items[index, run] = chunk_hash, run_hash
        is_letter = kinds[index] <= DIGIT
        chunk_hash = mix(chunk_hash, letters[index])
        run_hash = mix(run_hash if is_letter == was_letter else np.uint64(0), letters[index])
        was_letter = is_letter
        if chunk == _CHUNK_AFTER:
            items[index, chunk], items[index, run] = chunk_hash, run_hash
    return chunk_hash


@njit(cache=True)
def _url_likeness(letters: np.ndarray, kinds: np.ndarray) -> int:
    likeness = 0
    for index in range(1, len(letters) - 1):
        if letters[index] == ord("@") or (
            letters[index] == ord("/") and letters[index - 1] == ord(":")
        ):
            return 2
        if letters[index] == ord(".") and max(kinds[index - 1], kinds[index + 1]) < DIGIT:
            likeness = 1
    return likeness


@njit(cache=True)
def _cut(scores: np.ndarray, positions: np.ndarray, joins_spaces: bool) -> np.ndarray:
    """A row of start, end and mark for each piece."""
    pieces = np.empty((len(positions), 3), np.int64)
    count = 0
    for index, position in enumerate(positions):
        mark = int(np.argmax(scores[index]))
        gap = position - positions[index - 1] - 1 if index else 2
        if gap and not (mark == INSIDE and joins_spaces and gap == 1):
            mark = CONTRACTION if mark == CONTRACTION else TOKEN
        if mark != INSIDE:
            pieces[count, 0], pieces[count, 2] = position, mark
            count += 1
        pieces[count - 1, 1] = position + 1
    return pieces[:count]
