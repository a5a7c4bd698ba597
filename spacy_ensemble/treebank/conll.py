"""Streamed CoNLL-U and CoNLL-X. Cells stay text, so writing gives back what was read."""

import io
import os
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from itertools import takewhile
from typing import TextIO

from conllu import TokenList
from conllu.exceptions import ParseException
from conllu.parser import parse_id_value

from spacy_ensemble.errors import InputError
from spacy_ensemble.files import PathLike, open_text, require_utf8, text_writer
from spacy_ensemble.treebank.sentence import BLANK, NO_HEAD, WIDTH, Column, Sentence
from spacy_ensemble.treebank.topology import find_fault

_ROW = re.compile("^[^#]", re.MULTILINE)
_COMMON_IDS = [str(number) for number in range(1, 500)]
_WHITESPACE_LINE = re.compile(r"\n[^\S\n]+(?=\n|\Z)")
_INNER_BOM = re.compile("\n\ufeff+")  # `cat` keeps that of each file
_CHARACTERS_AT_ONCE = 60_000
_HEADS = slice(int(Column.HEAD), None, WIDTH)

Block = tuple[int, str]  # the lines of one sentence, after the number of the first
Source = PathLike | TokenList | Sentence | Iterable["Source"]


def read_source(source: Source) -> Iterator[Sentence]:
    """Yield the sentences of a path, of `conllu`'s TokenLists, or of a list of either."""
    for number, item in enumerate(_flattened(source), 1):
        if isinstance(item, Sentence):
            yield item
        elif isinstance(item, TokenList):
            text = Sentence.from_token_list(item).to_conllu()
            if not item:
                raise InputError(f"TokenList {number}: has no words")
            yield parse_block(f"TokenList {number}", (1, text.rstrip("\n")))
        else:
            yield from read_sentences(item)


def _flattened(source: Source) -> Iterator[PathLike | TokenList | Sentence]:
    if isinstance(source, str | os.PathLike | TokenList | Sentence):
        yield source
    elif isinstance(source, Iterable) and not isinstance(source, bytes | dict | io.IOBase):
        for item in source:
            yield from _flattened(item)
    else:
        raise InputError(f"expected paths or conllu's TokenLists, got {type(source).__name__}")


def read_sentences(path: PathLike) -> Iterator[Sentence]:
    """Yield a file's sentences. Heads may be open, and need not form a tree."""
    return map(partial(parse_block, str(path)), read_blocks(path))


def sentences_in(text: str, path: str) -> Iterator[Sentence]:
    """`path` names the text in errors."""
    return stream_sentences(io.StringIO(text), path)


def stream_sentences(stream: TextIO, path: str, already_read: str = "") -> Iterator[Sentence]:
    return map(partial(parse_block, path), _blocks(stream, path, already_read))


def read_blocks(path: PathLike) -> Iterator[Block]:
    with open_text(path) as stream:
        yield from _blocks(stream, str(path))


def _blocks(stream: TextIO, path: str, already_read: str = "") -> Iterator[Block]:
    """Comments set off by a blank line belong to the sentence that follows."""
    comments, line = "", 0
    for line, text in _paragraphs(stream, path, already_read):
        if text.startswith("#", text.rfind("\n") + 1) and not _ROW.search(text):
            comments += text + "\n"
        elif comments:
            yield line - comments.count("\n"), comments + text
            comments = ""
        else:
            yield line, text
    if comments:
        line += text.count("\n")
        raise InputError(f"{path}:{line}: comments with no words; is the file cut off?")


def _paragraphs(stream: TextIO, path: str, text: str) -> Iterator[Block]:
    """Each run of lines between blank ones. Many are split at once, for speed."""
    number = 1
    while text := text + stream.read(_CHARACTERS_AT_ONCE):
        text += stream.readline() + "".join(takewhile(str.strip, stream)) + "\n"
        require_utf8(text, path, number)
        text = _WHITESPACE_LINE.sub("\n", _INNER_BOM.sub("\n", "\n" + text))
        for block in text[1:].split("\n\n"):
            if content := block.lstrip("\n"):
                yield number + len(block) - len(content), content.rstrip()
            number += block.count("\n") + 2
        number, text = number - 2, ""  # no blank line follows the last block


def read_trees(source: Source, *, partial: bool = False) -> list[Sentence]:
    """Read gold data: each sentence must be one tree or, with `partial`, part of one."""
    sentences = list(read_source(source))
    if not sentences:
        raise no_sentences(source)
    for sentence in sentences:
        require_tree(sentence, partial=partial)
    return sentences


def no_sentences(source: Source) -> InputError:
    """The error of a job that needs trees and got none."""
    paths = [str(item) for item in _flattened(source)]
    return InputError(f"{', '.join(paths) or 'the input'}: empty, but trees are needed here")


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
    with text_writer(path) as stream:
        stream.writelines(map(Sentence.to_conllu, sentences))


def parse_block(path: str, block: Block) -> Sentence:
    line, text = block
    comments, start = [], 0
    while text.startswith("#", start):
        end = text.index("\n", start)
        comments.append(text[start:end])
        start = end + 1
    body = text[start:]
    joined, rows = body.replace("\n", "\t"), body.count("\n") + 1
    cells = joined.split("\t")
    sentence = Sentence(cells, comments, [], path, line)
    is_plain = len(cells) == WIDTH * rows and cells[::WIDTH] == _COMMON_IDS[:rows]
    if not is_plain or "\t\t" in joined or " \n" in body or body.endswith((" ", "\t")):
        sentence.cells = []
        _add_checked_rows(sentence, body.split("\n"))
    _check_heads(sentence)
    return sentence


def _add_checked_rows(sentence: Sentence, rows: list[str]) -> None:
    first_line = sentence.line + len(sentence.comments)
    words = 0
    range_end = range_line = 0
    for line, text in enumerate(rows, first_line):
        row = text.rstrip(" \t").split("\t")
        identifier = row[Column.ID]
        if len(row) != WIDTH or "" in row:
            raise InputError(f"{sentence.path}:{line}: {_describe_bad_row(text, row)}")
        if identifier == str(words + 1):
            sentence.cells += row
            words += 1
            continue
        first, mark, last = _parts_of_id(identifier)
        if mark == "-" and range_end < first == words + 1:
            range_end, range_line = last, line
        elif mark != ".":
            raise InputError(
                f"{sentence.path}:{line}: id {identifier!r} is out of order; expected {words + 1}"
            )
        sentence.extra_rows.append((words, row))
    if range_end > words or (rows and not words):
        raise InputError(
            f"{sentence.path}:{range_line or first_line}: this row's words are missing; "
            "is the file cut off?"
        )


def _parts_of_id(identifier: str) -> tuple[int, str, int]:
    """Of `3-4` or `3.1`. Any other id has no mark."""
    try:
        parts = parse_id_value(identifier)
    except (ParseException, ValueError):
        parts = None
    return parts if isinstance(parts, tuple) else (0, "", 0)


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
