"""Streamed CoNLL-U and CoNLL-X. Cells stay text, so writing gives back what was read."""

import re
from collections.abc import Iterable, Iterator
from itertools import count
from operator import itemgetter

from conllu.parser import parse_sentences

from spacy_ensemble.errors import InputError
from spacy_ensemble.files import PathLike, open_text, require_utf8, write_text
from spacy_ensemble.treebank.sentence import BLANK, NO_HEAD, WIDTH, Column, Sentence
from spacy_ensemble.treebank.topology import find_fault

_RANGE = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")
_EMPTY_NODE = re.compile(r"[0-9]+\.[0-9]+")
_COMMON_IDS = [str(number) for number in range(1, 500)]
_COMMON_HEADS = {head: number for number, head in enumerate(["0", *_COMMON_IDS])} | {BLANK: 0}


def read_sentences(path: PathLike) -> Iterator[Sentence]:
    """Yield a file's sentences. Heads may be open, and need not form a tree."""
    with open_text(path) as stream:
        yield from sentences_in(stream, str(path))


def sentences_in(lines: Iterable[str], path: str) -> Iterator[Sentence]:
    """Yield the sentences of `lines`, each of which ends in its line break."""
    last_line = 0

    def counted() -> Iterator[str]:
        nonlocal last_line
        for last_line, line in zip(count(1), lines, strict=False):  # noqa: B007
            yield line
        last_line += 1

    comments: list[str] = []
    found = False
    for block in parse_sentences(counted()):  # type: ignore[arg-type]
        rows = block.split("\n")
        first_line = last_line - len(rows)
        require_utf8(block, path, first_line)
        sentence = _parse_rows(rows, path, first_line - len(comments), comments)
        # Comments set off by a blank line belong to the sentence that follows.
        comments = [] if sentence.cells else sentence.comments
        if sentence.cells:
            found = True
            yield sentence
    if comments:
        raise InputError(f"{path}:{last_line - 1}: comments with no words; is the file cut off?")
    if not found:
        raise InputError(f"{path}:1: the file is empty")


def read_trees(path: PathLike, *, partial: bool = False) -> list[Sentence]:
    """Read gold data: each sentence must be one tree or, with `partial`, part of one."""
    sentences = list(read_sentences(path))
    for sentence in sentences:
        require_tree(sentence, partial=partial)
    return sentences


def require_tree(sentence: Sentence, *, partial: bool = False) -> None:
    heads = sentence.heads
    if not partial and NO_HEAD in heads:
        raise InputError(
            f"{sentence.where(heads.index(NO_HEAD))}: the head is missing "
            "(train takes partial trees with --partial)"
        )
    if fault := find_fault(heads):
        word, cause = fault
        raise InputError(f"{sentence.where(word)}: {cause}")


def write_sentences(sentences: Iterable[Sentence], path: PathLike | None = None) -> None:
    """Write CoNLL-U to `path`, or to standard output."""
    with write_text(path) as stream:
        stream.writelines(map(Sentence.to_conllu, sentences))


def _parse_rows(rows: list[str], path: str, line: int, earlier_comments: list[str]) -> Sentence:
    start = 0
    while start < len(rows) and rows[start].startswith("#"):
        start += 1
    sentence = Sentence([], earlier_comments + rows[:start], [], path, line)
    rows = rows[start:]
    cells = "\t".join(rows).split("\t")
    is_plain = len(cells) == WIDTH * len(rows) and cells[::WIDTH] == _COMMON_IDS[: len(rows)]
    if is_plain and "" not in cells:
        sentence.cells = cells
    else:
        _add_checked_rows(sentence, rows)
    _check_heads(sentence)
    return sentence


def _add_checked_rows(sentence: Sentence, rows: list[str]) -> None:
    first_line = sentence.line + len(sentence.comments)
    words = 0
    range_end = range_line = 0
    for line, text in enumerate(rows, first_line):
        row = text.split("\t")
        identifier = row[Column.ID]
        if len(row) != WIDTH or "" in row:
            raise InputError(f"{sentence.path}:{line}: {_describe_bad_row(text, row)}")
        if identifier == str(words + 1):
            sentence.cells += row
            words += 1
            continue
        span = _RANGE.fullmatch(identifier)
        if span and range_end < int(span[1]) == words + 1 <= int(span[2]):
            range_end, range_line = int(span[2]), line
        elif not _EMPTY_NODE.fullmatch(identifier):
            raise InputError(
                f"{sentence.path}:{line}: id {identifier!r} is out of order; expected {words + 1}"
            )
        sentence.extra_rows.append((words, row))
    if range_end > words or (rows and not words):
        raise InputError(
            f"{sentence.path}:{range_line or first_line}: this row's words are missing; "
            "is the file cut off?"
        )


def _describe_bad_row(text: str, row: list[str]) -> str:
    if text.startswith("#"):
        return "a comment inside a sentence; is the blank line before it missing?"
    if "\0" in text:
        return "not UTF-8; save the file as UTF-8"
    if len(row) < WIDTH <= len(text.split()):
        return "columns are separated by spaces; CoNLL needs tabs"
    if len(row) != WIDTH:
        return f"expected {WIDTH} tab-separated columns, found {len(row)}"
    return f"column {Column(row.index('')).name} is empty; write {BLANK} for no value"


def _check_heads(sentence: Sentence) -> None:
    heads = sentence[Column.HEAD]
    try:
        if len(heads) > 1 and max(itemgetter(*heads)(_COMMON_HEADS)) <= len(heads):
            return
    except KeyError:
        pass
    allowed = {BLANK, "0", *sentence[Column.ID]}
    for word, head in enumerate(heads):
        if head not in allowed:
            raise InputError(
                f"{sentence.where(word)}: head {head!r} is out of range; "
                f"the sentence has {len(heads)} words"
            )
