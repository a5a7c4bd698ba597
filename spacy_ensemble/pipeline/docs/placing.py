"""The sentences of Docs as rows that say where they stand: ids, paragraphs, text and offsets."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from unicodedata import is_normalized, normalize

from spacy_ensemble.pipeline.docs.conll import sentences_by_doc
from spacy_ensemble.pipeline.docs.words import Words
from spacy_ensemble.text.layout import PARAGRAPH, gap_of
from spacy_ensemble.treebank import Column, Sentence
from spacy_ensemble.treebank.annotations import NEW_DOCUMENT_KEY, NEW_PARAGRAPH, set_space_after
from spacy_ensemble.treebank.sentence import BLANK, Token

Range = tuple[int, int]  # character offsets

_RANGE_KEY = "TokenRange"


@dataclass(frozen=True, slots=True)
class Place:
    """Where a Doc's text comes from."""

    name: str  # starts the ids of its sentences
    document: str | None = None  # the id of the document that it opens, if it opens one
    number: int = 1  # of its first paragraph
    offset: int = 0  # in characters
    is_whole: bool = True  # if not, the next number is taken, and the paragraphs in it share one
    opens_paragraph: bool = True
    ends_in_word: bool = False  # it was cut off where no space follows
    path: str = "<memory>"
    line: int = 1


def placed_sentences(words: Words, places: Sequence[Place]) -> list[list[Sentence]]:
    """Each Doc's sentences. A blank line between two of them starts a paragraph."""
    placed = []
    for doc, place, located in zip(words.docs, places, _located_tokens(words), strict=True):
        text = doc.text if len(located) > 1 else ""
        paragraph, number, end = place.number, 0, 0
        for sentence, tokens in located:
            is_first = sentence is located[0][0]
            after_break = not is_first and gap_of(text[end : tokens[0][1][0]]) == PARAGRAPH
            if after_break and place.is_whole:
                paragraph, number = paragraph + 1, 0
            number, end = number + 1, tokens[-1][1][1]
            if sentence is located[-1][0] and not place.ends_in_word:
                set_space_after(sentence, tokens[-1][0])
            _add_ranges(sentence, tokens, place.offset)
            if is_first:
                sentence.set_comment(NEW_DOCUMENT_KEY, place.document)
            if after_break or (is_first and place.opens_paragraph):
                sentence.comments.append(NEW_PARAGRAPH)
            label(sentence, f"{place.name}-{paragraph}-{number}", place)
        placed.append([sentence for sentence, _ in located])
    return placed


def _located_tokens(words: Words) -> Iterator[list[tuple[Sentence, list[tuple[Token, Range]]]]]:
    """For each Doc, its sentences, with their surface tokens and where those are in the Doc."""
    spans = zip(*words.spans, strict=True)

    def locate(sentence: Sentence) -> list[tuple[Token, Range]]:
        of_word = list(islice(spans, len(sentence)))
        return [(t, (of_word[t.start][0], of_word[t.end - 1][1])) for t in sentence.tokens()]

    for sentences in sentences_by_doc(words):
        yield [(sentence, locate(sentence)) for sentence in sentences]


def label(sentence: Sentence, sent_id: str, place: Place) -> None:
    """Add the id and the text that CoNLL-U demands, in the Unicode form that it demands."""
    text = sentence.text
    if not is_normalized("NFC", text):
        text = _set_marks_apart(sentence)
    sentence.comments += [f"# sent_id = {sent_id}", f"# text = {text}"]
    sentence.path, sentence.line = place.path, place.line - len(sentence.comments)


def as_id(name: str) -> str:
    """A sentence's id can hold no whitespace or slash."""
    return re.sub(r"[\s/]+", "_", normalize("NFC", name))


def _set_marks_apart(sentence: Sentence) -> str:
    """A token that starts with a combining mark would fuse with the one before it."""
    joined, previous = "", None
    for token in list(sentence.tokens()):
        if previous is not None and not is_normalized("NFC", joined + token.text):
            set_space_after(sentence, previous)
            joined = ""
        joined, previous = "" if token.space_after else joined + token.text, token
    return sentence.text


def _add_ranges(sentence: Sentence, tokens: list[tuple[Token, Range]], offset: int) -> None:
    ranges: list[str | None] = [None] * len(sentence)
    multiword_rows = dict(sentence.extra_rows)
    for token, (start, end) in tokens:
        span = f"{offset + start}:{offset + end}"
        if row := multiword_rows.get(token.start):
            row[Column.MISC] = f"{row[Column.MISC]}|{_RANGE_KEY}={span}".removeprefix(f"{BLANK}|")
        else:
            ranges[token.start] = span
    sentence.set_misc(_RANGE_KEY, ranges)
