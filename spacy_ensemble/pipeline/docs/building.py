"""Docs from the tokens of a text."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from spacy.attrs import SENT_START
from spacy.language import Language
from spacy.tokens import Doc
from spacy.vocab import Vocab

from spacy_ensemble.pipeline.docs.keys import CONTINUES_TOKEN, EXTENSION, UD_FORMS
from spacy_ensemble.text.sentences import INSIDE
from spacy_ensemble.text.source import Tokens


def docs_of_texts(nlp: Language, texts: Iterable[str]) -> list[Doc]:
    """With no `max_length`, which guards spaCy's own parser and would end a run at a book."""
    tokenizer = nlp.tokenizer
    return list(tokenizer.pipe(texts) if takes_batches(tokenizer) else map(tokenizer, texts))


def takes_batches(tokenizer: Any) -> bool:
    """Only this package's own does for sure: a subclass may have changed the single call alone."""
    return "takes_batches" in vars(type(tokenizer))


def doc_of_tokens(vocab: Vocab, text: str, tokens: Tokens, inside: Sequence[int] = ()) -> Doc:
    """A Doc with exactly that text. Whitespace beyond one space becomes tokens, as in spaCy.

    The tokens numbered in `inside` start no sentence.
    """
    starts, ends = tokens.starts, tokens.ends
    texts = [text[start:end] for start, end in zip(starts, ends, strict=True)]
    closed = text + "."
    spaces = [closed[end] == " " for end in ends]
    places: Sequence[int] = range(len(texts))
    if sum(ends) - sum(starts) + sum(spaces) < len(text):
        texts, spaces, places = _with_whitespace(text, tokens, texts, spaces)
    doc = Doc(vocab, texts, spaces)
    for token, words in tokens.words.items():
        doc.user_data[EXTENSION, UD_FORMS, starts[token], ends[token]] = words
    for token in tokens.continuing:
        doc.user_data[EXTENSION, CONTINUES_TOKEN, starts[token], ends[token]] = True
    if tokens.continuing or inside:
        marks = np.zeros((len(texts), 1), np.int64)
        for token in (*tokens.continuing, *inside):
            marks[places[token - 1] + 1 : places[token] + 1] = INSIDE
        doc.from_array([SENT_START], marks.view(np.uint64))
    return doc


def _with_whitespace(
    text: str, tokens: Tokens, texts: list[str], spaces: list[bool]
) -> tuple[list[str], list[bool], list[int]]:
    """Also says where each of the given tokens went."""
    all_texts, all_spaces, places, position = [], [], [], 0
    for start, end, token, space in zip(tokens.starts, tokens.ends, texts, spaces, strict=True):
        if start > position:
            all_texts.append(text[position:start])
            all_spaces.append(False)
        places.append(len(all_texts))
        all_texts.append(token)
        all_spaces.append(space)
        position = end + space
    if position < len(text):
        all_texts.append(text[position:])
        all_spaces.append(False)
    return all_texts, all_spaces, places
