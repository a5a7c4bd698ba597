"""Tags, features and lemmas from CoNLL columns into Docs and back."""

from collections.abc import Sequence

import numpy as np
from spacy.attrs import LEMMA, MORPH, POS, TAG
from spacy.vocab import Vocab

from spacy_ensemble.pipeline.words import Words
from spacy_ensemble.treebank import Column, Sentence
from spacy_ensemble.treebank.sentence import BLANK
from spacy_ensemble.treebank.universal import UPOS_TAGS

TAG_COLUMNS = (Column.UPOS, Column.XPOS, Column.FEATS)
_ATTRIBUTES = {Column.UPOS: POS, Column.XPOS: TAG, Column.FEATS: MORPH, Column.LEMMA: LEMMA}
_WHITESPACE = {Column.UPOS: "SPACE", Column.XPOS: "_SP", Column.FEATS: BLANK, Column.LEMMA: BLANK}


def hash_classes(words: Words, names: Sequence[str], classes: np.ndarray) -> np.ndarray:
    """The hash of `names[c]` for each class, made known to the Docs' own string stores."""
    hashes = np.zeros(len(names), np.uint64)
    used = list(set(classes.tolist()))
    for vocab in {doc.vocab for doc in words.docs}:
        hashes[used] = [vocab.strings.add(names[index]) for index in used]
    return hashes[classes]


def write_columns(
    words: Words, columns: Sequence[Column], rows: Sequence[str], classes: np.ndarray
) -> None:
    """Word `w` gets the cells of `rows[classes[w]]`, which are joined by tabs."""
    of_token = classes
    if not words.is_plain:
        of_token = np.full(words.token_offsets[-1], len(rows))
        of_token[words.tokens] = classes
        for place, column in enumerate(columns if words.has_fused_tokens else ()):
            words.keep_fused(
                column.name, [_storable(column, rows[row].split("\t")[place]) for row in classes]
            )
        rows = [*rows, "\t".join(_WHITESPACE[column] for column in columns)]
    hashes = np.zeros((len(rows), len(columns)), np.uint64)
    used = list(set(of_token.tolist()))
    for vocab in {doc.vocab for doc in words.docs}:
        hashes[used] = [
            [_hash_cell(vocab, *pair) for pair in zip(columns, rows[row].split("\t"), strict=True)]
            for row in used
        ]
    words.write_tokens([_ATTRIBUTES[column] for column in columns], hashes[of_token])


def write_column(words: Words, column: Column, cells: Sequence[str]) -> None:
    place = {cell: index for index, cell in enumerate(dict.fromkeys(cells))}
    classes = np.fromiter(map(place.__getitem__, cells), np.int64, len(cells))
    write_columns(words, [column], list(place), classes)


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
        write_column(words, column, [cell for sentence in sentences for cell in sentence[column]])
