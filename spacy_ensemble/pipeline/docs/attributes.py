"""Tags, features and lemmas from CoNLL columns into Docs and back.

A token shows one word, and spaCy takes only UD's coarse tags and features. All else is kept in
the token's details; see `Words.details`.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache

import numpy as np
from conllu.parser import parse_dict_value
from spacy.attrs import LEMMA, MORPH, POS, SENT_START, TAG
from spacy.tokens import Token
from spacy.vocab import Vocab

from spacy_ensemble.numbering import numbered
from spacy_ensemble.pipeline.docs.keys import SHOWN
from spacy_ensemble.pipeline.docs.words import Words
from spacy_ensemble.text.hash_index import numbered_keys
from spacy_ensemble.text.recent import Recent
from spacy_ensemble.treebank import Column, Sentence
from spacy_ensemble.treebank.sentence import BLANK, column_of
from spacy_ensemble.treebank.universal import UPOS_TAGS

TAG_COLUMNS = (Column.UPOS, Column.XPOS, Column.FEATS)
_ATTRIBUTES = {Column.UPOS: POS, Column.XPOS: TAG, Column.FEATS: MORPH, Column.LEMMA: LEMMA}
_CHECKED = (Column.UPOS, Column.FEATS)  # by spaCy
_WHITESPACE = {Column.UPOS: "SPACE", Column.XPOS: "_SP", Column.FEATS: BLANK, Column.LEMMA: BLANK}
_MULTIPLIERS = np.array([1, 0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9], np.uint64)


class TagTable:
    """Classes that each stand for a cell of several columns, joined by tabs."""

    def __init__(self, vocab: Vocab, columns: Sequence[Column], rows: Sequence[str]) -> None:
        self._vocab, self._columns = vocab, columns
        self._attributes = [_ATTRIBUTES[column] for column in columns]
        split = zip(*(row.split("\t") for row in rows), strict=True) if columns[1:] else [rows]
        self._cells = [
            [*cells, _WHITESPACE[column]] for column, cells in zip(columns, split, strict=False)
        ]
        self._hashes = self._hash(vocab)
        self._foreign = [
            number
            for column, cells in zip(columns, self._cells, strict=True)
            if column in _CHECKED
            for number, cell in enumerate(cells)
            if _is_foreign(column, cell)
        ]

    def write(self, words: Words, classes: np.ndarray, with_sentences: bool = False) -> None:
        """Give each word the cells of its class. Writing sentence starts too saves a pass."""
        if not self._columns:
            if with_sentences:
                words.write_sentences()
            return
        if self._foreign:
            words.open_details(np.isin(classes, self._foreign, kind="table").nonzero()[0])
        for column, cells in zip(self._columns, self._cells, strict=True) if words.details else ():
            for details, first, size in words.details.values():
                details[column.name] = [cells[c] for c in classes[first : first + size].tolist()]
        for vocab in words.vocabs - {self._vocab}:
            self._hash(vocab)
        of_token = classes if words.is_plain else np.append(classes, -1)[words.shown]
        if with_sentences:
            table = self._with_spare_column.take(of_token, axis=0)
            table[:, -1] = words.token_starts
            words.write_tokens([*self._attributes, SENT_START], table)
        else:
            words.write_tokens(self._attributes, self._hashes.take(of_token, axis=0))

    @cached_property
    def _with_spare_column(self) -> np.ndarray:
        return np.pad(self._hashes.view(np.int64), ((0, 0), (0, 1)))

    def _hash(self, vocab: Vocab) -> np.ndarray:
        """`[classes, columns]`. This makes the strings known to `vocab`, too."""
        columns = zip(self._columns, self._cells, strict=True)
        return np.array(
            [_hash_cells(vocab, *pair) for pair in columns], np.uint64, ndmin=2
        ).T.copy()


def write_column(words: Words, column: Column, cells: Sequence[str]) -> None:
    distinct, classes = numbered(cells)
    if words.docs:
        TagTable(words.docs[0].vocab, [column], distinct).write(words, classes)


def read_rows(
    words: Words, columns: Sequence[Column], recent: Recent[tuple[str, ...]]
) -> tuple[list[tuple[str, ...]], np.ndarray]:
    """Rows of cells, with `_` where the Doc has no value, and which one each word has.

    `recent` is for these columns alone.
    """
    table = words.read_tokens([_ATTRIBUTES[column] for column in columns])
    table = table if words.is_plain else table[words.tokens]
    keys = table.dot(_MULTIPLIERS[: len(columns)]).view(np.int64)
    firsts, row_ids = numbered_keys(keys)

    def spell_out(places: list[int]) -> Iterator[tuple[str, ...]]:
        texts = map(words.strings, table.take(firsts[places], axis=0).T.tolist())
        return zip(*map(_cells, columns, texts), strict=True)

    rows = recent.recall(keys[firsts].tolist(), spell_out)
    number_of = dict(zip(rows, range(len(rows)), strict=True)) if words.details else {}
    for details, first, count in words.details.values():
        shown = list(zip(columns, rows[row_ids[first]], strict=True))
        for word in range(count):
            row = tuple([_cell_of_word(details, c, word, cell) for c, cell in shown])
            if row not in number_of:
                number_of[row] = len(rows)
                rows.append(row)
            row_ids[first + word] = number_of[row]
    return rows, row_ids


def read_column(words: Words, column: Column) -> list[str]:
    rows, row_ids = read_rows(words, [column], Recent())
    return [rows[row][0] for row in row_ids.tolist()]


def cells_of_word(token: Token, details: dict, word: int) -> dict[Column, str]:
    """As `read_column`, for one word of one token."""
    shown = token.pos_, token.tag_, str(token.morph), token.lemma_
    return {
        column: _cell_of_word(details, column, word, _cells(column, [text])[0])
        for column, text in zip(_ATTRIBUTES, shown, strict=True)
    }


def show_cells(token: Token, details: dict) -> None:
    """Give the token the tags and lemma of the word that it now shows."""
    for column, name in zip(_ATTRIBUTES, ("pos", "tag", "morph", "lemma"), strict=True):
        if column.name in details:
            (key,) = _hash_cells(token.vocab, column, [details[column.name][details[SHOWN]]])
            token.set_morph(key) if column == Column.FEATS else setattr(token, name, key)


def copy_tags(words: Words, sentences: Sequence[Sentence]) -> None:
    for column in TAG_COLUMNS:
        write_column(words, column, column_of(sentences, column))


def _cell_of_word(details: dict, column: Column, word: int, of_token: str) -> str:
    """The token's own value counts for the word that it shows, so that users' edits hold."""
    if column.name not in details or (word == details.get(SHOWN) and of_token != BLANK):
        return of_token
    return str(details[column.name][word])


def _cells(column: Column, texts: list[str]) -> list[str]:
    if column == Column.FEATS:
        return list(map(_in_ud_order, texts))
    return [text or BLANK for text in texts]


@lru_cache(maxsize=4096)
def _in_ud_order(feats: str) -> str:
    return "|".join(sorted(feats.split("|"), key=str.lower)) or BLANK


def _hash_cells(vocab: Vocab, column: Column, cells: Sequence[str]) -> list[int]:
    if column in _CHECKED:
        cells = [BLANK if _is_foreign(column, cell) else cell for cell in cells]
    if column == Column.FEATS:
        return list(map(vocab.morphology.add, cells))
    add = vocab.strings.add
    return [0 if cell == BLANK else add(cell) for cell in cells]


@lru_cache(maxsize=4096)
def _is_foreign(column: Column, cell: str) -> bool:
    """Whether spaCy would refuse or garble this coarse tag or these features."""
    if column == Column.UPOS or cell == BLANK:
        return cell not in UPOS_TAGS and cell not in (BLANK, "SPACE")
    pairs = parse_dict_value(cell) or {}
    return not (all(pairs.values()) and len(pairs) == cell.count("=") == cell.count("|") + 1)
