"""Streamed CoNLL-U and CoNLL-X. Cells stay text, so writing gives back what was read."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice

from spacy_ensemble.errors import InputError
from spacy_ensemble.files import PathLike, open_text, require_utf8, write_text
from spacy_ensemble.treebank.sentence import BLANK, NO_HEAD, WIDTH, Column, Sentence
from spacy_ensemble.treebank.topology import find_fault

_RANGE = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")
_EMPTY_NODE = re.compile(r"[0-9]+\.[0-9]+")
_COMMON_IDS = [str(number) for number in range(1, 500)]
_WHITESPACE_LINE = re.compile(r"\n[^\S\n]+(?=\n|\Z)")
_LINES_AT_ONCE = 2000
_HEADS = slice(int(Column.HEAD), None, WIDTH)


def read_sentences(path: PathLike) -> Iterator[Sentence]:
    """Yield a file's sentences. Heads may be open, and need not form a tree."""
    with open_text(path) as stream:
        yield from sentences_in(stream, str(path))


def sentences_in(lines: Iterable[str], path: str) -> Iterator[Sentence]:
    """Yield the sentences of `lines`, each of which ends in its line break."""
    comments: list[str] = []
    found, last_line = False, 1
    for first_line, block in _blocks(iter(lines), path):
        sentence = _parse_block(block, path, first_line - len(comments), comments)
        # Comments set off by a blank line belong to the sentence that follows.
        comments = [] if sentence.cells else sentence.comments
        last_line = sentence.line + len(comments) - 1
        if sentence.cells:
            found = True
            yield sentence
    if comments:
        raise InputError(f"{path}:{last_line}: comments with no words; is the file cut off?")
    if not found:
        raise InputError(f"{path}:1: the file is empty")


def _blocks(lines: Iterator[str], path: str) -> Iterator[tuple[int, str]]:
    """Each run of lines between blank ones, with its first line's number.

    Splitting thousands of lines at once is what makes `blend` quick on large files.
    """
    number = 1
    while batch := list(islice(lines, _LINES_AT_ONCE)):
        while not batch[-1].isspace() and (line := next(lines, None)) is not None:
            batch.append(line)
        text = "".join(batch)
        require_utf8(text, path, number)
        start = number
        for block in _WHITESPACE_LINE.sub("\n", "\n" + text)[1:].split("\n\n"):
            if content := block.lstrip("\n"):
                yield start + len(block) - len(content), content.rstrip()
            start += block.count("\n") + 2
        number += len(batch)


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


def _parse_block(block: str, path: str, line: int, earlier_comments: list[str]) -> Sentence:
    sentence = Sentence([], earlier_comments.copy(), [], path, line)
    start = 0
    while block.startswith("#", start):
        end = block.find("\n", start) % (len(block) + 1)
        sentence.comments.append(block[start:end])
        start = end + 1
    if body := block[start:]:
        text, rows = body.replace("\n", "\t"), body.count("\n") + 1
        cells = text.split("\t")
        if (
            len(cells) == WIDTH * rows
            and cells[::WIDTH] == _COMMON_IDS[:rows]
            and "\t\t" not in text
        ):
            sentence.cells = cells
        else:
            _add_checked_rows(sentence, body.split("\n"))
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
    heads = sentence.cells[_HEADS]
    allowed = _possible_heads(len(heads))
    if not allowed.issuperset(heads):
        word = next(word for word, head in enumerate(heads) if head not in allowed)
        raise InputError(
            f"{sentence.where(word)}: head {heads[word]!r} is out of range; "
            f"the sentence has {len(heads)} words"
        )


@lru_cache(maxsize=128)
def _possible_heads(words: int) -> frozenset[str]:
    return frozenset([BLANK, *map(str, range(words + 1))])
