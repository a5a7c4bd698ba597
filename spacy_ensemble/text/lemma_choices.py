"""The lemmas that unknown words could have, each described for the classifier."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, chain, compress
from typing import NamedTuple

import numpy as np

from spacy_ensemble.compiling import deferred, in_place
from spacy_ensemble.numbering import numbered
from spacy_ensemble.text.characters import code_points
from spacy_ensemble.text.checksums import EMPTY, hash_of, row_of, with_character, with_text
from spacy_ensemble.text.lemma_rules import Edit
from spacy_ensemble.text.lemma_search import (
    ADDITION,
    ADDITION_END,
    ALL_TAGS,
    COLUMN,
    COMMON,
    CUT,
    END,
    HIDDEN,
    SEEN,
    START,
    STEM,
    WORD,
    EditIndex,
)
from spacy_ensemble.text.windows import hash_string

# Of the word, and of a lemma that it could have. `known`: how many forms have that lemma.
# `listed`: whether this form has it with another tag or case. `seen` and `common`: how many words
# show the edit, with this part of speech and with any.
_OF_WORD = "upos xpos feats shape end2 end3 end4".split()
_OF_LEMMA = "edit cut lost1 lost2 last1 last2 last3 size known seen common case listed".split()
ATTRIBUTES = (*_OF_WORD, *_OF_LEMMA)
_END2, _EDIT, _CUT, _LOST1, _LAST1, _SIZE, _KNOWN, _SEEN, _COMMON, _CASE, _LISTED = map(
    ATTRIBUTES.index, "end2 edit cut lost1 last1 size known seen common case listed".split()
)
_HIDES_OWN_TAG, _FIRST_LISTED, _AFTER_LISTED, _CELLS = range(HIDDEN + 1, HIDDEN + 5)  # of a word
_FIRST, _AFTER, _LOWERED, _RELATION = range(4)  # of a listed lemma
# A choice is one letter and two stretches of the text. The first two hashes tell choices apart.
_HASH, _LOWERED_HASH, _PARTS = range(3)
_CASES = np.array(list(map(hash_string, ("x", "=", "Xx", "listed"))))
_LOWER, _AS_WRITTEN, _CAPITALISED, _AS_LISTED = range(4)
_NUMBERS = np.array([hash_string(str(number)) for number in range(64)])
_STEPS = np.array(list(map(ord, "01223333334")))  # a count as a feature
_SPACE, _LONG = ord(" "), 9

Cells = tuple[str, str, str, str]  # the first of ATTRIBUTES


class Unknown(NamedTuple):
    """A word. Its three spellings are equally long."""

    lowered: str
    written: str
    capitals: str  # where a lemma's first letter may come from
    cells: Cells
    fronts: Sequence[str]  # that it may lose
    listed: dict[str, tuple[str, str]]  # the lemmas of its look-alikes: in lower case, `listed`
    hidden: tuple[str, str] | None  # in training: its true part of speech and lower-case lemma


@dataclass(frozen=True)
class Choices:
    """Each word has a run of them."""

    items: np.ndarray  # [choices, ATTRIBUTES]
    bounds: list[int]
    text: str
    parts: np.ndarray
    hashes: np.ndarray  # of the lemmas in lower case

    @classmethod
    def of(cls, words: Sequence[Unknown], index: EditIndex) -> "Choices":
        """The text has the index's additions, the words in each spelling, then listed lemmas."""
        *spellings, cells, fronts, look_alikes, hidden = zip(*words, strict=True)
        pieces, numbers = [index.additions, *map("".join, spellings)], range(len(words))
        bounds = list(accumulate(map(len, spellings[0]), initial=len(index.additions)))
        size = bounds[-1] - bounds[0]

        kinds, kind_ids = numbered(cells)
        rows = [(0, 0, index.column(kind[0]), -1, 0, 0, 0, *_hashes(kind)) for kind in kinds]
        table = np.array(rows).take(kind_ids, axis=0)
        table[:, START], table[:, END] = bounds[:-1], bounds[1:]
        for number in compress(numbers, hidden):
            upos, lemma = hidden[number]
            table[number, HIDDEN:_FIRST_LISTED] = hash_string(lemma), upos == cells[number][0]

        stems = list(zip(numbers, bounds, strict=False))
        for number in compress(numbers, fronts):
            stems += [(number, bounds[number] + len(front)) for front in fronts[number]]

        position, listed, to_listed = bounds[0] + 3 * size, list[tuple](), list[tuple]()
        for number in compress(numbers, look_alikes):
            start, end, first = bounds[number], bounds[number + 1], len(listed)
            for lemma, (lowered, relation) in look_alikes[number].items():
                front, ending, addition = Edit.between(words[number].lowered, lowered)
                pieces += lemma, addition
                middle, after = position + len(lemma), position + len(lemma) + len(addition)
                listed.append((position, middle, hash_string(lowered), hash_string(relation)))
                to_listed.append(
                    (number, start + len(front), end - len(ending), middle, after, 0, 0)
                )
                position = after
            table[number, _FIRST_LISTED], table[number, _AFTER_LISTED] = first, len(listed)

        text = "".join(pieces)
        codes = code_points(text).astype(np.int64)
        edits = index.search(codes, table, _table(stems, 2))
        edits = np.concatenate([edits, _table(to_listed, edits.shape[1])])
        edits = edits[edits[:, WORD].argsort(kind="stable")]

        room, ends = 3 * len(edits) + len(listed) + 1, np.empty(len(words), np.int64)
        items, parts = np.empty((room, len(ATTRIBUTES)), np.uint32), np.empty((room, 8), np.int64)
        known = _table(listed, _RELATION + 1), index.lemmas.slots, index.counts
        _describe(codes, size, table, edits, *known, items, parts, ends)
        items, parts = items[: ends[-1]], parts[: ends[-1]]
        return cls(items, [0, *ends.tolist()], text, parts[:, _PARTS:], parts[:, _LOWERED_HASH])

    def lemmas(self, choices: np.ndarray | slice) -> list[str]:
        text, parts = self.text, self.parts[choices].tolist()
        return [text[a:b] + text[c:d] + text[e:f] for a, b, c, d, e, f in parts]


@lru_cache(maxsize=4096)
def _hashes(cells: tuple[str, ...]) -> tuple[int, ...]:
    return tuple(map(hash_string, cells))


def _table(rows: list, width: int) -> np.ndarray:
    return np.fromiter(chain.from_iterable(rows), np.int64).reshape(-1, width)


@deferred
def _describe(
    text: np.ndarray,
    size: int,
    words: np.ndarray,
    edits: np.ndarray,
    listed: np.ndarray,
    lemmas: np.ndarray,
    counts: np.ndarray,
    items: np.ndarray,
    parts: np.ndarray,
    ends: np.ndarray,
) -> None:
    """Fills in the last three. The spellings of a word lie `size` apart in the text."""
    count = 0
    for number in range(len(edits)):
        edit = edits[number]
        word, first = words[edit[WORD]], ends[edit[WORD] - 1] if edit[WORD] else 0
        stem, cut, addition, after = edit[STEM], edit[CUT], edit[ADDITION], edit[ADDITION_END]
        state = with_text(with_text(EMPTY, text, stem, cut), text, addition, after)
        if _has(parts, first, count, _LOWERED_HASH, hash_of(state)):
            continue
        _describe_edit(
            text, word, edit, counts[row_of(state, lemmas)], hash_of(state), items[count]
        )
        described, second = count, stem + (cut > stem)
        for case in range(_AS_LISTED + word[_AFTER_LISTED] - word[_FIRST_LISTED]):
            head = size * (1 if case == _AS_WRITTEN else 2 if case == _CAPITALISED else 0)
            rest = size if case == _AS_WRITTEN else 0
            spans = stem + head, second + head, second + rest, cut + rest, addition, after
            if case >= _AS_LISTED:
                other = listed[word[_FIRST_LISTED] + case - _AS_LISTED]
                if other[_LOWERED] != hash_of(state):
                    continue
                spans = stem, stem, stem, stem, other[_FIRST], other[_AFTER]
            spelled = EMPTY
            for part in range(0, len(spans), 2):
                spelled = with_text(spelled, text, spans[part], spans[part + 1])
            if case == _AS_WRITTEN and spelled == state:
                items[described, _CASE] = _CASES[case]
            if _has(parts, first, count, _HASH, hash_of(spelled)):
                continue
            parts[count, _HASH], parts[count, _LOWERED_HASH] = hash_of(spelled), hash_of(state)
            for part in range(len(spans)):
                parts[count, _PARTS + part] = spans[part]
            for attribute in range(_CASE):
                items[count, attribute] = items[described, attribute]
            items[count, _CASE] = _CASES[case if case < _AS_LISTED else _AS_LISTED]
            items[count, _LISTED] = hash_of(EMPTY)
            for row in range(word[_FIRST_LISTED], word[_AFTER_LISTED]):
                if with_text(EMPTY, text, listed[row, _FIRST], listed[row, _AFTER]) == spelled:
                    items[count, _LISTED] = listed[row, _RELATION]
            count += 1
        ends[edit[WORD]] = count


@in_place
def _has(parts: np.ndarray, first: int, after: int, column: int, value: int) -> bool:
    while first < after and parts[first, column] != value:
        first += 1
    return first < after


@in_place
def _describe_edit(
    text: np.ndarray,
    word: np.ndarray,
    edit: np.ndarray,
    counts: np.ndarray,
    lemma: int,
    item: np.ndarray,
) -> None:
    """All ATTRIBUTES that do not depend on the lemma's case. `counts` are those of its forms."""
    start, end, stem, cut = word[START], word[END], edit[STEM], edit[CUT]
    first, after = edit[ADDITION], edit[ADDITION_END]
    for cell in range(_END2):
        item[cell] = word[_CELLS + cell]
    for letters in range(1, 4):
        item[_END2 + letters - 1] = hash_of(_last(EMPTY, text, start, end, letters + 1))
        of_stem = _last(EMPTY, text, stem, cut, letters - (after - first))
        item[_LAST1 + letters - 1] = hash_of(_last(of_stem, text, first, after, letters))
    front = with_character(with_text(EMPTY, text, start, stem), _SPACE)
    item[_EDIT] = _joined(with_text(front, text, cut, end), text, first, after)
    for letters in range(1, 3):
        lost = with_text(EMPTY, text, cut, min(cut + letters, end))
        item[_LOST1 + letters - 1] = _joined(lost, text, first, after)
    item[_CUT] = _NUMBERS[min(end - cut, len(_NUMBERS) - 1)]
    item[_SIZE] = _NUMBERS[min(cut - stem + after - first, _LONG)]

    in_all = np.int64(lemma == word[HIDDEN])
    in_tag = in_all * word[_HIDES_OWN_TAG]
    same = counts[word[COLUMN]] - in_tag
    others = counts[ALL_TAGS] - in_all - same
    known = with_character(EMPTY, _STEPS[min(max(same, 0), len(_STEPS) - 1)])
    item[_KNOWN] = hash_of(with_character(known, _STEPS[min(max(others, 0), 2)]))
    item[_SEEN], item[_COMMON] = _bits(edit[SEEN] - in_tag), _bits(edit[COMMON] - in_all)


@in_place
def _last(state: int, text: np.ndarray, start: int, end: int, letters: int) -> int:
    return with_text(state, text, max(start, end - letters), end)


@in_place
def _joined(state: int, text: np.ndarray, start: int, end: int) -> int:
    return hash_of(with_text(with_character(state, _SPACE), text, start, end))


@in_place
def _bits(count: int) -> int:
    bits = 0
    while count >> bits > 0:
        bits += 1
    return _NUMBERS[bits]
