"""CoNLL sentences to Docs, and Docs to CoNLL sentences."""

from collections.abc import Sequence
from itertools import chain, pairwise

import numpy as np
from spacy.tokens import Doc
from spacy.vocab import Vocab

from spacy_ensemble.blending.votes import Vote
from spacy_ensemble.pipeline.docs.attributes import TAG_COLUMNS, read_column, write_column
from spacy_ensemble.pipeline.docs.keys import CONTINUES_TOKEN, EXTENSION, UD_FORMS
from spacy_ensemble.pipeline.docs.trees import read_tree, write_tree
from spacy_ensemble.pipeline.docs.words import Words
from spacy_ensemble.text.sentences import START
from spacy_ensemble.text.tokens import Piece, spread
from spacy_ensemble.treebank import Column, Sentence
from spacy_ensemble.treebank.sentence import BLANK, WIDTH, column_of

WORD_COLUMNS = (Column.LEMMA, *TAG_COLUMNS)
_NO_SPACE = "SpaceAfter=No"


def doc_of_pieces(vocab: Vocab, text: str, pieces: Sequence[Piece]) -> Doc:
    """A Doc with exactly that text. Whitespace beyond one space becomes tokens, as in spaCy."""
    tokens: list[str] = []
    spaces: list[bool] = []
    user_data: dict[tuple, object] = {}
    position = 0
    for piece in pieces:
        if piece.start > position:
            tokens.append(text[position : piece.start])
            spaces.append(False)
        tokens.append(text[piece.start : piece.end])
        spaces.append(text.startswith(" ", piece.end))
        position = piece.end + spaces[-1]
        if piece.forms:
            user_data[EXTENSION, UD_FORMS, piece.start, piece.end] = piece.forms
        if piece.continues_token:
            user_data[EXTENSION, CONTINUES_TOKEN, piece.start, piece.end] = True
    if position < len(text):
        tokens.append(text[position:])
        spaces.append(False)
    doc = Doc(vocab, tokens, spaces, user_data=user_data)
    if user_data:
        for token in doc:
            if (EXTENSION, CONTINUES_TOKEN, token.idx, token.idx + len(token)) in user_data:
                token.is_sent_start = False
    return doc


def blank_docs(vocab: Vocab, groups: Sequence[Sequence[Sentence]]) -> Words:
    """A Doc for each group of sentences, with their words and boundaries and nothing else."""
    words = Words([_blank_doc(vocab, group) for group in groups])
    is_start = np.zeros(len(words), bool)
    is_start[np.cumsum([0, *(len(sentence) for group in groups for sentence in group)])[:-1]] = True
    words.decide_sentences(is_start)
    words.write_sentences()
    return words


def annotated_docs(vocab: Vocab, groups: Sequence[Sequence[Sentence]]) -> Words:
    """As `blank_docs`, with the trees, tags and lemmas."""
    words = blank_docs(vocab, groups)
    sentences = list(chain.from_iterable(groups))
    for column in WORD_COLUMNS:
        write_column(words, column, column_of(sentences, column))
    write_tree(words, Vote.from_sentences(sentences), with_confidence=False)
    return words


def sentences_of(words: Words, tree: Vote | None = None) -> list[Sentence]:
    """The Docs' words, tags and lemmas with `tree`, or with their own parse."""
    tree = read_tree(words) if tree is None else tree
    columns = {column: read_column(words, column) for column in WORD_COLUMNS}
    heads, labels, spaces = tree.tree_heads, tree.tree_labels, words.spaces.tolist()
    # Whitespace inside a word would break the row apart.
    forms = [form if form.isalnum() else " ".join(form.split()) or BLANK for form in words.forms]
    continues = np.array(words.get_extension(CONTINUES_TOKEN), bool)
    continues[1:] |= words.tokens[1:] == words.tokens[:-1]
    continues &= words.starts != START
    keys, doc_of_word = words.keys(""), words.doc_of_word
    sentences = []
    for start, end in pairwise([0, *words.lengths.cumsum().tolist()]):
        sentence = Sentence.from_forms(forms[start:end])
        for column, cells in columns.items():
            sentence[column] = cells[start:end]
        sentence.set_tree(heads[start:end], labels[start:end])
        misc = [BLANK if space else _NO_SPACE for space in spaces[start:end]]
        if continues[start:end].any():
            doc = words.docs[doc_of_word[start]]
            for first, after in pairwise(
                [*np.flatnonzero(~continues[start:end]).tolist(), end - start]
            ):
                if after - first > 1:
                    text = doc.char_span(keys[start + first][2], keys[start + after - 1][3]).text
                    row = [f"{first + 1}-{after}", text, *[BLANK] * (WIDTH - 3), misc[after - 1]]
                    sentence.extra_rows.append((first, row))
                    misc[first:after] = [BLANK] * (after - first)
        sentence[Column.MISC] = misc
        sentences.append(sentence)
    return sentences


def _blank_doc(vocab: Vocab, sentences: Sequence[Sentence]) -> Doc:
    forms = [form for sentence in sentences for form in sentence.forms]
    if not any(sentence.extra_rows for sentence in sentences) and not any(map(str.isspace, forms)):
        spaces = [_NO_SPACE not in cell for sentence in sentences for cell in sentence[Column.MISC]]
        return Doc(vocab, forms, spaces)
    tokens = [(token, sentence.forms) for sentence in sentences for token in sentence.tokens()]
    text = "".join(token.text + " " * token.space_after for token, _ in tokens)
    pieces: list[Piece] = []
    start = 0
    for token, own in tokens:
        end = start + len(token.text)
        pieces += spread(text, start, end, own[token.start : token.end])
        start = end + token.space_after
    for piece in pieces:
        if text[piece.start : piece.end].isspace() and not piece.forms:
            piece.forms = (text[piece.start : piece.end],)  # still a word, since the file says so
    return doc_of_pieces(vocab, text, pieces)


def sentences_by_doc(words: Words, tree: Vote | None = None) -> list[list[Sentence]]:
    sentences = sentences_of(words, tree)
    firsts = (words.lengths.cumsum() - words.lengths).searchsorted(words.offsets).tolist()
    return [sentences[start:end] for start, end in pairwise(firsts)]
