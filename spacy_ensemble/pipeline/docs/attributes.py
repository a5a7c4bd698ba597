"""Tags, features and lemmas from CoNLL columns into Docs and back."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from spacy.attrs import LEMMA, MORPH, POS, SENT_START, TAG
from spacy.vocab import Vocab

from spacy_ensemble.numbering import numbered
from spacy_ensemble.pipeline.docs.words import Words
from spacy_ensemble.treebank import Column, Sentence
from spacy_ensemble.treebank.sentence import BLANK, column_of
from spacy_ensemble.treebank.universal import UPOS_TAGS

TAG_COLUMNS = (Column.UPOS, Column.XPOS, Column.FEATS)
_ATTRIBUTES = {Column.UPOS: POS, Column.XPOS: TAG, Column.FEATS: MORPH, Column.LEMMA: LEMMA}
_WHITESPACE = {Column.UPOS: "SPACE", Column.XPOS: "_SP", Column.FEATS: BLANK, Column.LEMMA: BLANK}


def hash_classes(words: Words, names: Sequence[str], classes: np.ndarray) -> np.ndarray:
    """The hash of `names[c]` for each class, made known to the Docs' own string stores."""
    numbers = classes.tolist()
    hashes: dict[int, int] = {}
    for vocab in {doc.vocab for doc in words.docs}:
        hashes = {number: vocab.strings.add(names[number]) for number in set(numbers)}
    return np.fromiter(map(hashes.__getitem__, numbers), np.uint64, len(numbers))


class TagTable:
    """Classes that each stand for a cell of several columns, joined by tabs."""

    def __init__(self, vocab: Vocab, columns: Sequence[Column], rows: Sequence[str]) -> None:
        self._vocab, self._columns = vocab, columns
        self._attributes = [_ATTRIBUTES[column] for column in columns]
        self._rows = [row.split("\t", len(columns) - 1) for row in rows] + [
            [_WHITESPACE[own] for own in columns]
        ]
        self._hashes = np.array([self._hash(vocab, row) for row in self._rows], np.uint64)

    def write(self, words: Words, classes: np.ndarray, with_sentences: bool = False) -> None:
        """Give each word the cells of its class. Writing sentence starts too saves a pass."""
        of_token = classes
        if not words.is_plain:
            of_token = np.full(words.token_offsets[-1], -1)
            of_token[words.tokens] = classes
            for place, column in enumerate(self._columns if words.has_fused_tokens else ()):
                cells = [_storable(column, self._rows[row][place]) for row in classes]
                words.keep_fused(column.name, cells)
        for vocab in {doc.vocab for doc in words.docs} - {self._vocab}:
            for row in set(of_token.tolist()):
                self._hash(vocab, self._rows[row])
        attributes, table = self._attributes, self._hashes[of_token]
        if with_sentences:
            attributes = [*attributes, SENT_START]
            table = np.concatenate([table, words.token_starts.view(np.uint64)[:, None]], axis=1)
        words.write_tokens(attributes, table)

    def _hash(self, vocab: Vocab, row: list[str]) -> list[int]:
        """This makes the strings known to `vocab`, too."""
        return list(map(partial(_hash_cell, vocab), self._columns, row))


def write_column(words: Words, column: Column, cells: Sequence[str]) -> None:
    distinct, classes = numbered(cells)
    if words.docs:
        TagTable(words.docs[0].vocab, [column], distinct).write(words, classes)


def read_column(words: Words, column: Column) -> list[str]:
    """A cell for each word, `_` where the Doc has no value."""
    hashes = words.read_tokens([_ATTRIBUTES[column]])[words.tokens, 0].tolist()
    cells = [doc.vocab.strings[key] or BLANK for doc, own in words.by_doc() for key in hashes[own]]
    if column == Column.FEATS:
        in_order = {cell: "|".join(sorted(cell.split("|"), key=str.lower)) for cell in set(cells)}
        cells = list(map(in_order.__getitem__, cells))
    return words.with_fused(column.name, cells)


def _hash_cell(vocab: Vocab, column: Column, cell: str) -> int:
    cell = _storable(column, cell)
    if column == Column.FEATS:
        return vocab.morphology.add(cell)
    return 0 if cell == BLANK else vocab.strings.add(cell)


def _storable(column: Column, cell: str) -> str:
    """spaCy refuses any coarse tags and features but UD's."""
    if column == Column.FEATS and cell.count("=") != cell.count("|") + 1:
        return BLANK
    return BLANK if column == Column.UPOS and cell not in UPOS_TAGS and cell != "SPACE" else cell


def copy_tags(words: Words, sentences: Sequence[Sentence]) -> None:
    for column in TAG_COLUMNS:
        write_column(words, column, column_of(sentences, column))
