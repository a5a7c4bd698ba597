"""`token._.ud_words`: the words inside a token, as CoNLL-U has them."""

from typing import NamedTuple

from spacy.tokens import Token

from spacy_ensemble.pipeline.docs.attributes import cells_of_word
from spacy_ensemble.pipeline.docs.keys import (
    CONFIDENCE,
    DEPENDENTS,
    FUSED_WORDS,
    HEADS,
    LABELS,
    SHOWN,
    UD_FORMS,
    key_of,
)
from spacy_ensemble.pipeline.docs.values import value_of
from spacy_ensemble.text.folding import written_form
from spacy_ensemble.treebank import Column
from spacy_ensemble.treebank.sentence import BLANK


class Word(NamedTuple):
    """A value that the word lacks is an empty string, or None."""

    form: str
    lemma: str
    upos: str
    xpos: str
    feats: str
    head: int | None  # a token index; for the root, its own token and word
    head_word: int | None  # which of that token's words, from 0
    label: str
    confidence: float | None


def words_of(token: Token) -> list[Word]:
    """One word for most tokens, several for a contraction, and none for whitespace."""
    forms = token.doc.user_data.get(key_of(token, UD_FORMS))
    if forms is None:
        forms = [] if token.is_space else [written_form(token.text)]
    details = _details(token)
    words = []
    for place, form in enumerate(forms):
        cells = cells_of_word(token, details, place)
        columns = Column.LEMMA, Column.UPOS, Column.XPOS, Column.FEATS
        lemma, upos, xpos, feats = ("" if cells[c] == BLANK else cells[c] for c in columns)
        (head, head_word), label, confidence = _arc(token), token.dep_, value_of(CONFIDENCE, token)
        if place != details.get(SHOWN, 0) and LABELS in details:
            label = details[LABELS][place]
            confidence = details[CONFIDENCE][place] if CONFIDENCE in details else None
            if HEADS in details:
                head, head_word = _hidden_arc(token, details[HEADS][place])
        words.append(Word(form, lemma, upos, xpos, feats, head, head_word, label, confidence))
    return words


def _details(token: Token) -> dict:
    return token.doc.user_data.get(key_of(token, FUSED_WORDS), {})


def _arc(token: Token) -> tuple[int | None, int | None]:
    if not token.dep:
        return None, None
    details = _details(token.head)
    by_distance = dict(details.get(DEPENDENTS, ()))
    return token.head.i, by_distance.get(token.idx - token.head.idx, details.get(SHOWN, 0))


def _hidden_arc(token: Token, arc: tuple[int, int] | None) -> tuple[int | None, int | None]:
    start = token.idx + arc[0] if arc else -1
    span = token.doc.char_span(start, start + 1, alignment_mode="expand") if start >= 0 else None
    return (span.start, arc[1]) if span and arc else (None, None)
