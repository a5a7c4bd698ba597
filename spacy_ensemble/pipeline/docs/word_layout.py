"""Where the words and sentences of a batch lie among its tokens."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from spacy.attrs import IDX, IS_SPACE, LENGTH, ORTH, SENT_START, SPACY

from spacy_ensemble.compiling import deferred
from spacy_ensemble.text.layout import INSIDE, PARAGRAPH, START, UNDECIDED
from spacy_ensemble.text.windows import mix

# The columns of a table of tokens.
ATTRIBUTES = [ORTH, IS_SPACE, IDX, LENGTH, SPACY, SENT_START]
TEXT, IS_BLANK, OFFSET, SIZE, HAS_SPACE, STARTS_SENTENCE = range(len(ATTRIBUTES))
# The rows of `WordLayout.by_word`.
TOKEN, KEY, FIRST_CHARACTER, END, GAP, _START, _SENTENCE_LENGTH = _ROWS = range(7)

_NO_SPLITS = np.empty(0, np.int64)


class WordLayout:
    """Components get the same batch one after another and share this, so nobody changes it."""

    def __init__(
        self, table: np.ndarray, bounds: list[int], ud_forms: Mapping[int, Sequence[str]]
    ) -> None:
        """`bounds` are the offsets of the Docs' tokens."""
        self.key = table.tobytes(), bounds, ud_forms
        self.table = table = table.view(np.int64)
        self.known: dict[str, Any] = {}  # what else follows from the tokens alone
        room, splits = len(table), _NO_SPLITS
        if ud_forms:
            splits = 1 - table[:, IS_BLANK]
            splits[list(ud_forms)] = list(map(len, ud_forms.values()))
            room = int(splits.sum())
        self.token_offsets, self.offsets = np.array(bounds), np.zeros(len(bounds), np.int64)
        by_word, stamps = np.zeros((len(_ROWS), room), np.int64), np.zeros(len(bounds) - 1, "u8")
        words, sentences, self.is_open, self.has_fused_tokens = _lay_out(
            table, splits, self.token_offsets, self.offsets, by_word, stamps
        )
        self.by_word = by_word[:, :words]
        self.tokens, self.starts = by_word[TOKEN, :words], by_word[_START, :words]
        self.lengths = by_word[_SENTENCE_LENGTH, :sentences]
        self.is_plain = words == len(table) and not self.has_fused_tokens
        self.stamps: list[int] = stamps.tolist()
        offsets = self.offsets.tolist()
        self.parts = list(map(slice, offsets, offsets[1:]))  # each Doc's words

    def settled(self, is_start: np.ndarray) -> "WordLayout":
        """With each open boundary decided. The next component will find this one."""
        global _latest
        table = self.table.copy()
        _settle(table, self.tokens, self.starts, is_start)
        _latest = layout = WordLayout(table, *self.key[1:])
        layout.known = self.known
        return layout


_latest: WordLayout | None = None


def layout_of(
    table: np.ndarray, bounds: list[int], ud_forms: Mapping[int, Sequence[str]]
) -> WordLayout:
    global _latest
    layout = _latest
    if layout is None or layout.key != (table.tobytes(), bounds, ud_forms):
        layout = _latest = WordLayout(table, bounds, ud_forms)
    return layout


@deferred
def _lay_out(
    table: np.ndarray,
    splits: np.ndarray,
    token_offsets: np.ndarray,
    offsets: np.ndarray,
    by_word: np.ndarray,
    stamps: np.ndarray,
) -> tuple[int, int, bool, bool]:
    """Fills in the last three, and marks the Docs' first tokens in `table`.

    `splits` has the number of each token's words, or is empty if no token has several.
    """
    word = sentences = 0
    is_open = is_fused = follows_start = False
    for doc in range(len(stamps)):
        for token in range(token_offsets[doc], token_offsets[doc + 1]):
            if token == token_offsets[doc]:
                table[token, STARTS_SENTENCE] = START
            follows_start = follows_start or table[token, STARTS_SENTENCE] == START
            for place in range(splits[token] if len(splits) else 1 - table[token, IS_BLANK]):
                start = table[token, STARTS_SENTENCE] if place == 0 else INSIDE
                if follows_start:
                    start, sentences, follows_start = START, sentences + 1, False
                is_open, is_fused = is_open or start == UNDECIDED, is_fused or place > 0
                by_word[TOKEN, word], by_word[KEY, word] = token, table[token, TEXT]
                by_word[FIRST_CHARACTER, word] = table[token, OFFSET]
                by_word[END, word] = table[token, OFFSET] + table[token, SIZE]
                by_word[GAP, word], by_word[_START, word] = table[token, HAS_SPACE], start
                by_word[_SENTENCE_LENGTH, sentences - 1] += 1
                stamps[doc] = mix(mix(stamps[doc], table[token, TEXT]), np.uint32(start == START))
                word += 1
        offsets[doc + 1] = word
        if word:
            by_word[GAP, word - 1] = PARAGRAPH
    return word, sentences, is_open, is_fused


@deferred
def _settle(
    table: np.ndarray, tokens: np.ndarray, starts: np.ndarray, is_start: np.ndarray
) -> None:
    for token in range(len(table)):
        if table[token, STARTS_SENTENCE] == UNDECIDED:
            table[token, STARTS_SENTENCE] = INSIDE
    for word in range(len(tokens)):
        if is_start[word] and starts[word] == UNDECIDED:
            table[tokens[word], STARTS_SENTENCE] = START
