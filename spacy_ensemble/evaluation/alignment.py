"""Pairs the words of two tokenizations of one text, by the CoNLL 2018 shared task's rules."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from spacy_ensemble.errors import InputError
from spacy_ensemble.treebank import Sentence

UNALIGNED = -1


@dataclass(slots=True)
class _Word:
    form: str
    start: int  # of its token, in the text without spaces
    end: int
    in_multiword: bool
    sentence: Sentence
    position: int


def align_words(gold: Sequence[Sentence], predicted: Sequence[Sentence]) -> list[int]:
    """For each gold word, the index of its predicted word in the whole file, or `UNALIGNED`."""
    if len(gold) == len(predicted) and all(map(_same_tokens, gold, predicted)):
        return list(range(sum(map(len, gold))))
    gold_text, ours = _place_words(gold)
    predicted_text, theirs = _place_words(predicted)
    if gold_text != predicted_text:
        raise InputError(_describe_difference(gold_text, ours, predicted_text, theirs))
    alignment = [UNALIGNED] * len(ours)
    i = j = 0
    while i < len(ours) and j < len(theirs):
        if ours[i].in_multiword or theirs[j].in_multiword:
            first_i, first_j, i, j = _multiword_region(ours, theirs, i, j)
            for a, b in _common_subsequence(ours[first_i:i], theirs[first_j:j]):
                alignment[first_i + a] = first_j + b
        elif (ours[i].start, ours[i].end) == (theirs[j].start, theirs[j].end):
            alignment[i] = j
            i, j = i + 1, j + 1
        elif ours[i].start <= theirs[j].start:
            i += 1
        else:
            j += 1
    return alignment


def sentence_spans(sentences: Sequence[Sentence]) -> set[tuple[int, int]]:
    """Where each sentence starts and ends in the text without spaces."""
    spans, start = set(), 0
    for sentence in sentences:
        end = start + len(_without_spaces("".join(token.text for token in sentence.tokens())))
        spans.add((start, end))
        start = end
    return spans


def _same_tokens(one: Sentence, other: Sentence) -> bool:
    return one.forms == other.forms


def _without_spaces(text: str) -> str:
    if text.isascii():
        return text.replace(" ", "")
    return "".join(char for char in text if unicodedata.category(char) != "Zs")


def _place_words(sentences: Sequence[Sentence]) -> tuple[str, list[_Word]]:
    pieces, words, start = [], [], 0
    for sentence in sentences:
        forms = sentence.forms
        for token in sentence.tokens():
            pieces.append(_without_spaces(token.text))
            end = start + len(pieces[-1])
            is_multiword = token.end - token.start > 1
            for position in range(token.start, token.end):
                form = forms[position] if is_multiword else pieces[-1]
                words.append(_Word(form.lower(), start, end, is_multiword, sentence, position))
            start = end
    return "".join(pieces), words


def _describe_difference(text: str, words: list[_Word], other: str, others: list[_Word]) -> str:
    pairs = enumerate(zip(text, other, strict=False))
    offset = next((at for at, (a, b) in pairs if a != b), min(len(text), len(other)))
    places = []
    for candidates in (words, others):
        word = next((word for word in candidates if word.end > offset), candidates[-1])
        found = f"has {word.sentence.forms[word.position]!r}" if word.end > offset else "ends"
        places.append(f"{word.sentence.where(word.position)} {found}")
    return "other words: " + ", ".join(places)


def _multiword_region(
    ours: list[_Word], theirs: list[_Word], i: int, j: int
) -> tuple[int, int, int, int]:
    """The shortest stretch from `i` and `j` that cuts no multiword token on either side."""
    if ours[i].in_multiword:
        end = ours[i].end
        j += not theirs[j].in_multiword and theirs[j].start < ours[i].start
    else:
        end = theirs[j].end
        i += ours[i].start < theirs[j].start

    def inside(words: list[_Word], index: int) -> bool:
        if index >= len(words):
            return False
        return words[index].start < end if words[index].in_multiword else words[index].end <= end

    first_i, first_j = i, j
    while inside(ours, i) or inside(theirs, j):
        if i < len(ours) and (j == len(theirs) or ours[i].start <= theirs[j].start):
            word, i = ours[i], i + 1
        else:
            word, j = theirs[j], j + 1
        if word.in_multiword:
            end = max(end, word.end)
    return first_i, first_j, i, j


def _common_subsequence(ours: list[_Word], theirs: list[_Word]) -> list[tuple[int, int]]:
    longest = [[0] * (len(theirs) + 1) for _ in range(len(ours) + 1)]
    for a in reversed(range(len(ours))):
        for b in reversed(range(len(theirs))):
            matched = longest[a + 1][b + 1] + 1 if ours[a].form == theirs[b].form else 0
            longest[a][b] = max(matched, longest[a + 1][b], longest[a][b + 1])
    pairs, a, b = [], 0, 0
    while a < len(ours) and b < len(theirs):
        if ours[a].form == theirs[b].form:
            pairs.append((a, b))
            a, b = a + 1, b + 1
        elif longest[a][b] == longest[a + 1][b]:
            a += 1
        else:
            b += 1
    return pairs
