"""Describes each word by its place among the stops, quotes and verbs of its paragraph."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import regex

from spacy_ensemble.compiling import deferred, in_place
from spacy_ensemble.text.folding import UNSPACED
from spacy_ensemble.text.layout import LINE, NO_GAP, PARAGRAPH
from spacy_ensemble.text.word_attributes import WORD_ATTRIBUTES
from spacy_ensemble.text.word_list import tag_number

# Roles. A word has one of the first four, by its case.
UNCASED, LOWER_CASE, CAPITALISED, CAPITALS, STOP, PAUSE, OPENING, CLOSING, QUOTE = range(1, 10)
OPENING_QUOTE, CLOSING_QUOTE = 10, 11  # as far as a quote's shape tells; languages differ
_ROLES = {
    STOP: regex.compile(r"[\p{STerm}…]+"),
    PAUSE: regex.compile(r"\p{Term}"),
    OPENING_QUOTE: regex.compile(r"[\p{Pi}„‚]"),
    CLOSING_QUOTE: regex.compile(r"\p{Pf}"),
    OPENING: regex.compile(r"[\p{Ps}¿¡]|``"),
    CLOSING: regex.compile(r"\p{Pe}|''"),
    QUOTE: regex.compile(r"[\"'＂]"),
}
# What may still belong to the sentence before it. Such a role is added to the word's usual one.
_EMOJI, _NOTE, _EMPHASIS, _NUMBER, _BRACKET = range(16, 96, 16)
_TRAILERS = {
    _EMOJI: regex.compile(
        r"(?:\p{Emoji_Presentation}|[❤♥☺]|.\ufe0f).*|[:;]['-]?(?:[()]+|[DPp])|<3"
    ),
    _NOTE: regex.compile(r"[¹²³⁰⁴-⁹†‡]+"),
    _EMPHASIS: regex.compile(r"[*_`]+"),
    _NUMBER: regex.compile(r"\d{1,3}"),
    _BRACKET: regex.compile(r"\["),
}
_LONGEST_TRAILER = 12  # in characters
_LONGEST_NOTE = 5  # in words, with its brackets
_UNSPACED = regex.compile(f"[{UNSPACED}]")

# `closed`: the closing marks after the word. `since` and `until`: the distance to a stop or the
# paragraph's edge, and whether a verb lies between. `clause`: the same, counting commas too.
_CONTEXT = (
    "role space closed since until clause_before clause_after head tail depth style usual".split()
)
ATTRIBUTES = (*WORD_ATTRIBUTES, *_CONTEXT)
_ROLE, _SPACE, _CLOSED, _SINCE, _UNTIL, _CLAUSE_BEFORE, _CLAUSE_AFTER, _HEAD, _TAIL, _DEPTH = range(
    len(WORD_ATTRIBUTES), len(ATTRIBUTES) - 2
)
_STYLE, USUAL, _WORD, _TAG = map(ATTRIBUTES.index, ("style", "usual", "word", "tag"))
# How likely a sentence is to start at a word, in any language.
IMPOSSIBLE, QUOTE_GOES_ON, UNLIKELY, LIKELY = range(4)
_VERBS = np.array(
    [tag_number(tag + kind) for tag in ("VERB", "AUX") for kind in ("", "VerbForm=Fin")]
)
_STEPS = np.array([0, 1, 2, 3, 4, 4, 5, 5, 5, 6, 6, 6, 6, 6, 6, 7])
_MARGIN = 3  # empty items between paragraphs, as far as a template reaches


@lru_cache(maxsize=4096)
def _role_of_marks(form: str) -> int:
    return next((role for role, pattern in _ROLES.items() if pattern.fullmatch(form)), UNCASED)


@lru_cache(maxsize=4096)
def _trailer(form: str) -> int:
    return next((kind for kind, pattern in _TRAILERS.items() if pattern.fullmatch(form)), 0)


def roles_of(forms: Sequence[str], caseless: bool) -> list[int]:
    roles = list(map(_role_of, forms))
    roles = [role if role > CAPITALS else CAPITALISED for role in roles] if caseless else roles
    pairs = zip(forms, roles, strict=True)
    return [
        role if form[0].isalpha() or len(form) > _LONGEST_TRAILER else role + _trailer(form)
        for form, role in pairs
    ]


def _role_of(form: str) -> int:
    if form.islower():
        return LOWER_CASE
    if form.isupper():
        return CAPITALS
    if form.lower() != form:
        return CAPITALISED
    return UNCASED if form.isalnum() or len(form) > 8 else _role_of_marks(form)


def in_context(
    words: np.ndarray, gaps: np.ndarray, most_paragraphs: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """From each word's WORD_ATTRIBUTES and role: items with all ATTRIBUTES, each word's item, and
    the words of paragraphs that have only capitals, or only small letters.

    Closing marks, and what trails a stop, belong to the word before them. They get item 0, where a
    start is IMPOSSIBLE.
    """
    items = np.zeros((len(words) + _MARGIN * (most_paragraphs + 1), len(ATTRIBUTES)), np.uint32)
    positions, in_one_case = np.zeros(len(words), np.int64), np.empty(len(words), np.int64)
    return items, positions, in_one_case[: _examine(words, gaps, items, positions, in_one_case)]


def without_wraps(forms: Sequence[str], gaps: np.ndarray, ends: list[int]) -> np.ndarray:
    """The gaps, where a line break next to a script without spaces is none."""
    gaps = gaps.copy()
    for word in ends:
        if gaps[word] == LINE:
            edges = forms[word][-1] + forms[word + 1][0]
            is_hyphen = edges[0] == "-" and edges[1].isalpha() and not gaps[word - 1]
            if is_hyphen or (not edges.isascii() and _UNSPACED.search(edges)):
                gaps[word] = NO_GAP
    return gaps


@deferred
def _examine(
    words: np.ndarray, gaps: np.ndarray, items: np.ndarray, positions: np.ndarray, found: np.ndarray
) -> int:
    _place(words, gaps, items, positions)
    _measure(items, 1, _SINCE, _CLAUSE_BEFORE, _HEAD)
    _measure(items, -1, _UNTIL, _CLAUSE_AFTER, _TAIL)
    return _find_one_case(words, gaps, found)


@in_place
def _find_one_case(words: np.ndarray, gaps: np.ndarray, found: np.ndarray) -> int:
    count = start = roles = 0
    for word in range(len(words)):
        if LOWER_CASE <= words[word, _ROLE] <= CAPITALS:
            roles |= 1 << words[word, _ROLE]
        if gaps[word] == PARAGRAPH:
            if roles == 1 << LOWER_CASE or roles == 1 << CAPITALS:
                for member in range(start, word + 1):
                    found[count] = member
                    count += 1
            start, roles = word + 1, 0
    return count


@in_place
def _place(words: np.ndarray, gaps: np.ndarray, items: np.ndarray, positions: np.ndarray) -> None:
    item, depth, style, is_quoted, after_trailer = 0, 0, 0, False, 0
    for word in range(len(words)):
        role: Any = np.int64(words[word, _ROLE]) % _EMOJI
        before = gaps[word - 1] if word else PARAGRAPH
        if words[word, _ROLE] > role and before < LINE and items[item - 1, _ROLE] == STOP:
            after_trailer = _end_of_trailer(words, gaps, word, after_trailer)
        if word < after_trailer:
            items[item - 1, _SPACE] = 1 if gaps[word] == NO_GAP else 2
            continue
        if before == PARAGRAPH:
            item, depth, style, is_quoted = item + _MARGIN, 0, 0, False
        if role >= QUOTE:
            if (before == NO_GAP) != (gaps[word] == NO_GAP) and gaps[word] != PARAGRAPH:
                is_quoted = before != NO_GAP
            elif gaps[word] == PARAGRAPH or role != QUOTE:
                is_quoted = role == OPENING_QUOTE and gaps[word] != PARAGRAPH
            else:
                is_quoted = not is_quoted
            role = OPENING if is_quoted else CLOSING
        elif role in (OPENING, CLOSING):
            depth = 1 if role == OPENING else 0
        if role == CLOSING and before != PARAGRAPH:
            items[item - 1, _CLOSED] = words[word, _WORD]
        else:
            for attribute in range(words.shape[1]):
                items[item, attribute] = words[word, attribute]
            items[item, _ROLE], items[item, _STYLE] = role, style
            items[item, _DEPTH] = 2 * depth + is_quoted
            previous, usual = items[item - 1, _ROLE], UNLIKELY
            if previous == OPENING:
                usual = IMPOSSIBLE
            elif role == LOWER_CASE:
                usual = QUOTE_GOES_ON if items[item - 1, _CLOSED] else UNLIKELY
            elif previous == STOP and role != STOP and role != PAUSE:
                usual = LIKELY
            items[item, USUAL] = usual
            # How the writer began the last sentence.
            if (previous == 0 or previous == STOP) and LOWER_CASE <= role <= CAPITALISED:
                style = role
            positions[word] = item
            item += 1
        items[item - 1, _SPACE] = 1 if gaps[word] == NO_GAP or role == OPENING else 2


@in_place
def _end_of_trailer(words: np.ndarray, gaps: np.ndarray, word: int, end: int) -> int:
    """Of a footnote's mark, an emoji or a closing `**` that follows a stop; or else `end`."""
    kind = words[word, _ROLE] // _EMOJI * _EMOJI
    if word < end or (gaps[word - 1] != NO_GAP and kind > _NOTE):
        return end
    if kind == _BRACKET:
        for last in range(word + 1, min(word + _LONGEST_NOTE, len(words))):
            if gaps[last - 1] == PARAGRAPH:
                break
            if words[last, _ROLE] == CLOSING:
                return last + 1
        return end
    if kind == _NUMBER and not (word > 1 and words[word - 2, _ROLE] == LOWER_CASE):
        return end
    return word + 1 if kind <= _NOTE or gaps[word] != NO_GAP else end


@in_place
def _measure(items: np.ndarray, step: int, sentence: int, clause: int, edge: int) -> None:
    """Walks through the items, and notes the stretch from the last stop up to and with each."""
    size = clause_size = verb = clause_verb = limit = first = 0
    for count in range(len(items)):
        item = count if step > 0 else len(items) - 1 - count
        role, tag = items[item, _ROLE], items[item, _TAG]
        if role == 0 or (role == STOP and step < 0):
            size = clause_size = verb = clause_verb = 0
            limit, first = int(role != 0), int(items[item, _WORD])
        if role == 0:
            continue
        if size == 0 and step > 0:
            first = int(tag)
        size += size < len(_STEPS) - 1
        clause_size += clause_size < len(_STEPS) - 1
        for place in range(len(_VERBS)):
            if tag == _VERBS[place]:
                verb = clause_verb = 1
        items[item, sentence] = 4 * _STEPS[size] + 2 * verb + limit
        items[item, clause], items[item, edge] = 2 * _STEPS[clause_size] + clause_verb, first
        if role == STOP and step > 0:
            size, verb, limit = 0, 0, 1
        if role in (STOP, PAUSE):
            clause_size = clause_verb = 0
