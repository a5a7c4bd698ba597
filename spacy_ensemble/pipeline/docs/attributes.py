"""Tags, features and lemmas from CoNLL columns into Docs and back.

A token shows one word, and spaCy takes only UD's coarse tags and features. All else is kept in
the token's details; see `Words.details`.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from conllu.parser import parse_dict_value
from spacy.attrs import LEMMA, MORPH, POS, SENT_START, TAG
from spacy.tokens import Token
from spacy.vocab import Vocab

from spacy_ensemble.numbering import numbered
from spacy_ensemble.pipeline.docs.keys import SHOWN
from spacy_ensemble.pipeline.docs.words import Words
from spacy_ensemble.treebank import Column, Sentence
from spacy_ensemble.treebank.sentence import BLANK, column_of
from spacy_ensemble.treebank.universal import UPOS_TAGS

TAG_COLUMNS = (Column.UPOS, Column.XPOS, Column.FEATS)
_ATTRIBUTES = {Column.UPOS: POS, Column.XPOS: TAG, Column.FEATS: MORPH, Column.LEMMA: LEMMA}
_WHITESPACE = {Column.UPOS: "SPACE", Column.XPOS: "_SP", Column.FEATS: BLANK, Column.LEMMA: BLANK}
_MULTIPLIERS = np.array([1, 0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9], np.uint64)


def hash_classes(words: Words, names: Sequence[str], classes: np.ndarray) -> np.ndarray:
    """The hash of `names[c]` for each class, made known to the Docs' own string stores."""
    used, hashes = np.bincount(classes).nonzero()[0].tolist(), np.zeros(len(names), np.uint64)
    for vocab in words.vocabs:
        hashes[used] = [vocab.strings.add(names[number]) for number in used]
    return hashes[classes]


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
        self._is_foreign = np.zeros(len(self._hashes), bool)
        for column, cells in zip(columns, self._cells, strict=True):
            if column in (Column.UPOS, Column.FEATS):
                self._is_foreign |= [_is_foreign(column, cell) for cell in cells]
        self._has_foreign = True in self._is_foreign

    def write(self, words: Words, classes: np.ndarray, with_sentences: bool = False) -> None:
        """Give each word the cells of its class. Writing sentence starts too saves a pass."""
        if not self._columns:
            if with_sentences:
                words.write_sentences()
            return
        if self._has_foreign:
            words.open_details(self._is_foreign[classes].nonzero()[0])
        for column, cells in zip(self._columns, self._cells, strict=True) if words.details else ():
            words.keep_details(column.name, list(map(cells.__getitem__, classes.tolist())))
        for vocab in words.vocabs - {self._vocab}:
            self._hash(vocab)
        of_token = classes if words.is_plain else np.append(classes, -1)[words.shown]
        attributes, table = self._attributes, self._hashes[of_token]
        if with_sentences:
            attributes = [*attributes, SENT_START]
            table = np.concatenate([table, words.token_starts.view(np.uint64)[:, None]], axis=1)
        words.write_tokens(attributes, table)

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


def read_classes(
    words: Words, columns: Sequence[Column]
) -> tuple[list[tuple[str, ...]], np.ndarray]:
    """Rows of cells, `_` where the Doc has no value, and which of them each word has."""
    hashes = words.read_tokens([_ATTRIBUTES[column] for column in columns])[words.tokens]
    distinct, classes = numbered((hashes @ _MULTIPLIERS[: len(columns)]).tolist())
    examples = np.empty(len(distinct), np.int64)
    examples[classes] = np.arange(len(classes))
    table = hashes[examples].T.tolist()
    cells = [
        _cells(column, words.strings(keys)) for column, keys in zip(columns, table, strict=True)
    ]
    rows = list(zip(*cells, strict=True))
    numbers: dict[tuple[str, ...], int] = {}
    for details, first, count in words.details.values():
        shown = rows[classes[first]]
        for word in range(count):
            row = tuple(
                _cell_of_word(details, column, word, cell)
                for column, cell in zip(columns, shown, strict=True)
            )
            classes[first + word] = numbers.setdefault(row, len(rows) + len(numbers))
    return [*rows, *numbers], classes


def read_column(words: Words, column: Column) -> list[str]:
    """A cell for each word, `_` where the Doc has no value."""
    rows, classes = read_classes(words, [column])
    return list(map([cell for (cell,) in rows].__getitem__, classes.tolist()))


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
    if column in (Column.UPOS, Column.FEATS):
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
