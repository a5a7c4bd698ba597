"""Describes each character by the text around it, and by the known words that meet there."""

from dataclasses import dataclass

import numpy as np

from spacy_ensemble.compiling import deferred, in_place
from spacy_ensemble.text.boundaries import INSIDE, OPEN
from spacy_ensemble.text.characters import (
    CHAR,
    DIGIT,
    FAMILY,
    KIND,
    LETTER,
    NUMBER,
    SPACE,
)
from spacy_ensemble.text.hash_index import NO_SLOTS, HashIndex, find_slot
from spacy_ensemble.text.reading import PARAGRAPH_MARK
from spacy_ensemble.text.windows import in_both_halves, mix
from spacy_ensemble.text.word_attributes import describe_words
from spacy_ensemble.text.word_list import WordList

# A chunk lies between spaces, and a run is letters and digits or else punctuation. "Before" and
# "after" hash them up to this character and from it on, and `previous` and `next` are chunks.
# `ending`, `starting` and `across` are the lengths of the longest known words that lie so, and
# the tags are theirs. `head` and `rest` are the tags of the run's two parts, and `whole` its own.
ATTRIBUTES = tuple(
    """char kind family chunk_before chunk_after run_before run_after previous next url
    ending starting across ending_tag starting_tag head rest whole""".split()
)
_CHUNK_BEFORE, _CHUNK_AFTER, _RUN_BEFORE, _RUN_AFTER, _PREVIOUS, _NEXT, _URL = range(3, 10)
_ENDING, _STARTING, _ACROSS, _ENDING_TAG, _STARTING_TAG, _HEAD, _REST, _WHOLE = range(10, 18)
MATCHES = ATTRIBUTES[_ENDING:_WHOLE]
_LONGEST_MATCH, _LONGEST_TOLD = 20, 5
_FRONT, _END = 1, 2  # in a place, these mark a part that is cut off some word
_PARAGRAPH, _AT, _SLASH, _COLON, _STOP, _HYPHEN = map(ord, PARAGRAPH_MARK + "@/:.-")


@dataclass(frozen=True)
class KnownWords:
    """A word list that compiled code can search."""

    index: HashIndex
    tags: np.ndarray  # of each row of the index; 0 if the word is not known after all

    @classmethod
    def of(cls, known: WordList) -> "KnownWords":
        hashes = describe_words(list(known.rows), WordList())[1:, 0]
        return cls(HashIndex(in_both_halves(hashes)), known.traits[:, 0].copy())

    def describe(self, characters: np.ndarray) -> np.ndarray:
        """`[characters, ATTRIBUTES]`. Whitespace has only 0, like what lies beyond the ends."""
        items = np.zeros((len(characters), len(ATTRIBUTES)), np.uint32)
        _hash_chunks(characters, items)
        _find_whole_words(items, self.index.slots, self.tags)
        _match_words(items, 0, len(items), 0, self.index.slots, self.tags)
        return items


def places_in_words(items: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """A hash for each position, of the letters on both sides of it."""
    before, after = (items[positions, side].astype(np.int64) for side in (_RUN_BEFORE, _RUN_AFTER))
    return _place(before, after)


def _place(before: np.ndarray | int, after: np.ndarray) -> np.ndarray:
    return (before ^ after) << 32 | after


def index_of_cuts(places: np.ndarray) -> HashIndex:
    """Has these places, and the two parts of each."""
    after = places & 0xFFFFFFFF
    before = (places >> 32) ^ after
    return HashIndex(np.concatenate([places, _place(_FRONT, before), _place(_END, after)]))


@deferred
def describe_doubtful(
    characters: np.ndarray,
    slots: np.ndarray,
    tags: np.ndarray,
    cut_places: np.ndarray,
    reach: int,
    marks: np.ndarray,
    items: np.ndarray,
    positions: np.ndarray,
) -> int:
    """Fills in the OPEN positions that need the model, and returns their number.

    A known word is cut only where the treebank cuts it, and another only next to a part that the
    treebank cuts off; at a digit, as in "Win32", that must be its front. Numbers with their units
    are the model's. `cut_places` are the slots of `index_of_cuts`.
    `items` become as from `KnownWords.describe`, but with MATCHES only in `reach` of a position.
    """
    _hash_chunks(characters, items)
    _find_whole_words(items, slots, tags)
    count = end = family = 0
    is_in_word = False
    for at in range(len(characters)):
        previous, family = family, int(items[at, FAMILY])
        has_letters = previous == LETTER and family == LETTER
        is_inner = has_letters or (is_in_word and LETTER <= family <= NUMBER)
        is_in_word = is_inner or (family == LETTER and previous != NUMBER)
        if marks[at] != OPEN:
            continue
        if is_inner and len(cut_places) > NO_SLOTS:
            before, after = np.int64(items[at, _RUN_BEFORE]), np.int64(items[at, _RUN_AFTER])
            if items[at, _WHOLE]:
                is_cut = _has_place(cut_places, before, after)
            else:
                is_cut = _has_place(cut_places, _FRONT, before)
                is_cut |= has_letters and _has_place(cut_places, _END, after)
            if not is_cut:
                marks[at] = INSIDE
                continue
        positions[count] = at
        count += 1
        start = at - reach if at - reach > end else end
        while start > end and items[start - 1, KIND]:
            start -= 1
        end = at + reach + 1 if at + reach < len(items) else len(items)
        _match_words(items, start, end, at - reach, slots, tags)
    return count


@in_place
def is_lopsided(items: np.ndarray, marks: np.ndarray, at: int) -> bool:
    """Whether a hyphen or slash inside a word is cut on one side, and that gives no known word."""
    if items[at, CHAR] != _HYPHEN and items[at, CHAR] != _SLASH:
        return False
    if not (_is_in_run(items, at - 1) and _is_in_run(items, at + 1)):
        return False
    if marks[at] == INSIDE:
        return marks[at + 1] != INSIDE and not items[at + 1, _HEAD]
    return marks[at + 1] == INSIDE and not items[at, _REST]


@in_place
def _has_place(slots: np.ndarray, before: int, after: int) -> bool:
    return slots[find_slot(slots, (before ^ after) << 32 | after), 1] > 0


@in_place
def _hash_chunks(characters: np.ndarray, items: np.ndarray) -> None:
    start = previous_start = previous_end = 0
    previous = zero = np.uint64(0)
    while start < len(characters):
        end, chunk, run, was_letter = start, zero, zero, True
        while end < len(characters) and characters[end, KIND] != SPACE:
            letter, is_letter = characters[end, CHAR], characters[end, KIND] <= DIGIT
            items[end, CHAR], items[end, KIND] = letter, characters[end, KIND]
            items[end, FAMILY] = characters[end, FAMILY]
            items[end, _CHUNK_BEFORE], items[end, _RUN_BEFORE] = chunk, run
            chunk, run = mix(chunk, letter), mix(run if is_letter == was_letter else zero, letter)
            end, was_letter = end + 1, is_letter
        chunk, run, was_letter, url = zero, zero, True, 0
        for index in range(end - 1, start - 1, -1):
            letter, is_letter = items[index, CHAR], items[index, KIND] <= DIGIT
            chunk, run = mix(chunk, letter), mix(run if is_letter == was_letter else zero, letter)
            items[index, _CHUNK_AFTER], items[index, _RUN_AFTER], was_letter = chunk, run, is_letter
            if start < index < end - 1:
                if letter == _AT or (letter == _SLASH and items[index - 1, CHAR] == _COLON):
                    url = 2
                elif letter == _STOP and not url:
                    url = int(items[index - 1, KIND] < DIGIT and items[index + 1, KIND] < DIGIT)
        for index in range(start, end):
            items[index, _URL], items[index, _PREVIOUS] = url, previous
        if end > start:
            for index in range(previous_start, previous_end):
                items[index, _NEXT] = chunk
            previous, previous_start, previous_end = chunk, start, end
        if end < len(characters) and characters[end, CHAR] == _PARAGRAPH:
            previous, previous_start = zero, previous_end
        start = end + 1


@in_place
def _tag_of(key: np.uint64, slots: np.ndarray, tags: np.ndarray) -> int:
    half = np.int64(key & np.uint64(0xFFFFFFFF))
    return tags[slots[find_slot(slots, half << 32 | half), 1]]


@in_place
def _is_in_run(items: np.ndarray, index: int) -> bool:
    return 0 <= index < len(items) and 0 < items[index, KIND] <= DIGIT


@in_place
def _find_whole_words(items: np.ndarray, slots: np.ndarray, tags: np.ndarray) -> None:
    for start in range(len(items)):
        if _is_in_run(items, start - 1):
            continue
        key, end = np.uint64(0), start
        while end < len(items) and items[end, KIND] and end - start < _LONGEST_MATCH:
            key, end = mix(key, items[end, CHAR]), end + 1
            tag = 0 if _is_in_run(items, end) else _tag_of(key, slots, tags)
            for index in range(start + 1, end if tag else 0):
                items[index, _WHOLE] = tag


@in_place
def _match_words(
    items: np.ndarray, first: int, last: int, least_end: int, slots: np.ndarray, tags: np.ndarray
) -> None:
    """Those that start in this range, and do not end too early."""
    for start in range(first, last):
        key, end = np.uint64(0), start
        while end < len(items) and items[end, KIND] and end - start < _LONGEST_MATCH:
            key, end = mix(key, items[end, CHAR]), end + 1
            tag = _tag_of(key, slots, tags) if end >= least_end else 0
            if not tag:
                continue
            size = end - start if end - start < _LONGEST_TOLD else _LONGEST_TOLD
            items[start, _STARTING], items[start, _STARTING_TAG] = size, tag
            if not _is_in_run(items, end):
                items[start, _REST] = tag
            if end < len(items) and items[end, KIND]:
                if not items[end, _ENDING]:
                    items[end, _ENDING], items[end, _ENDING_TAG] = size, tag
                if not _is_in_run(items, start - 1):
                    items[end, _HEAD] = tag
            for index in range(start + 1, end):
                if size > items[index, _ACROSS]:
                    items[index, _ACROSS] = size
