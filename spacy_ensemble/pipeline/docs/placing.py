"""The sentences of Docs as rows that say where they stand: ids, paragraphs, text and offsets."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from unicodedata import is_normalized, normalize

from spacy_ensemble.pipeline.docs.conll import sentences_by_doc
from spacy_ensemble.pipeline.docs.words import Words
from spacy_ensemble.treebank import Column, Sentence
from spacy_ensemble.treebank.annotations import NEW_DOCUMENT_KEY, NEW_PARAGRAPH, set_space_after
from spacy_ensemble.treebank.sentence import BLANK, Token

Range = tuple[int, int]  # character offsets

_RANGE_KEY = "TokenRange"
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n|\r[^\S\n]*\r")
composed = partial(normalize, "NFC")


@dataclass(frozen=True, slots=True)
class Place:
    """Where a Doc's text comes from."""

    name: str  # starts the ids of its sentences
    document: str | None = None  # the id of the document that it opens, if it opens one
    number: int = 1  # of its first paragraph
    offset: int = 0  # in characters
    opens_paragraph: bool = True
    ends_in_word: bool = False  # it was cut off where no space follows
    path: str = "<memory>"
    line: int = 1


def placed_sentences(words: Words, places: Sequence[Place]) -> list[list[Sentence]]:
    """Each Doc's sentences. A blank line between two of them starts a paragraph."""
    placed = []
    for doc, place, located in zip(words.docs, places, located_tokens(words), strict=True):
        text = doc.text if len(located) > 1 else ""
        paragraph, number, end = place.number, 0, 0
        for sentence, tokens in located:
            if number and _BLANK_LINE.search(text, end, tokens[0][1][0]):
                paragraph, number = paragraph + 1, 0
            number, end = number + 1, tokens[-1][1][1]
            is_first = sentence is located[0][0]
            if sentence is located[-1][0] and not place.ends_in_word:
                set_space_after(sentence, tokens[-1][0])
            _add_ranges(sentence, tokens, place.offset)
            if is_first:
                sentence.set_comment(NEW_DOCUMENT_KEY, place.document)
            if number == 1 and (place.opens_paragraph or not is_first):
                sentence.comments.append(NEW_PARAGRAPH)
            label(sentence, f"{place.name}-{paragraph}-{number}", place)
        placed.append([sentence for sentence, _ in located])
    return placed


def located_tokens(words: Words) -> Iterator[list[tuple[Sentence, list[tuple[Token, Range]]]]]:
    """For each Doc, its sentences, with their surface tokens and where those are in the Doc."""
    keys = iter(words.keys(""))

    def locate(sentence: Sentence) -> list[tuple[Token, Range]]:
        of_word = list(islice(keys, len(sentence)))
        return [(t, (of_word[t.start][2], of_word[t.end - 1][3])) for t in sentence.tokens()]

    for sentences in sentences_by_doc(words):
        yield [(sentence, locate(sentence)) for sentence in sentences]


def label(sentence: Sentence, sent_id: str, place: Place) -> None:
    """Add the id and the text that CoNLL-U demands, in the Unicode form that it demands."""
    text = sentence.text
    if not is_normalized("NFC", f"{text} {' '.join(sentence.cells)}"):
        text = _compose(sentence)
    sentence.comments += [f"# sent_id = {sent_id}", f"# text = {text}"]
    sentence.path, sentence.line = place.path, place.line - len(sentence.comments)


def as_id(name: str) -> str:
    """A sentence's id can hold no whitespace or slash."""
    return re.sub(r"[\s/]+", "_", composed(name))


def _compose(sentence: Sentence) -> str:
    sentence.cells = list(map(composed, sentence.cells))
    for _, row in sentence.extra_rows:
        row[Column.FORM] = composed(row[Column.FORM])
    joined, previous = "", None
    for token in list(sentence.tokens()):
        # A token that starts with a combining mark would fuse with the one before it.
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
