"""Cuts input files into pieces of work whose size does not depend on the corpus."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path
from typing import Literal, TextIO, get_args

from spacy_ensemble.errors import InputError
from spacy_ensemble.experiments.parsing import passages
from spacy_ensemble.experiments.parsing.passages import Passage
from spacy_ensemble.files import STANDARD_STREAM, PathLike, open_text
from spacy_ensemble.pipeline.docs.docbins import is_docbin, read_any
from spacy_ensemble.pipeline.docs.placing import as_id
from spacy_ensemble.treebank import Sentence
from spacy_ensemble.treebank.conll import stream_sentences
from spacy_ensemble.treebank.parsebank import member_names

# "text" has paragraphs between blank lines, "lines" has a sentence on each line, and "tokens"
# has that too, with spaces between its tokens. "documents" and "jsonl" have a document on each.
InputFormat = Literal["auto", "conll", "text", "lines", "tokens", "documents", "jsonl"]
Item = Sentence | Passage
Chunk = list[Item]

JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_CHUNK_WORDS = 8000
_CHARACTERS_PER_WORD = 6
_SUFFIXES: dict[str, InputFormat] = {
    **dict.fromkeys([".conllu", ".conll", ".conllx"], "conll"),
    **dict.fromkeys(JSON_SUFFIXES, "jsonl"),
    ".txt": "text",
}
_FIRST_ROWS: dict[InputFormat, re.Pattern[str]] = {
    "conll": re.compile(r"1(-\d+)?(\t.*\t|( \S+){5} (\d+|_)( \S+){3}$)"),
    "jsonl": re.compile(r'\s*\{\s*"[^"]*"\s*:'),
}


@dataclass(frozen=True)
class Reader:
    input_format: InputFormat = "auto"
    text_field: str = "text"
    id_field: str = "id"

    def __post_init__(self) -> None:
        if self.input_format not in (formats := get_args(InputFormat)):
            raise InputError(f"unknown format {self.input_format!r}; choose from {formats}")

    def chunks(self, path: PathLike, name: str) -> Iterator[Chunk]:
        """`name` starts the ids that the file's sentences get."""
        if is_docbin(path):
            yield from _grouped(read_any(path))
            return
        with open_text(path) as stream:
            yield from _grouped(self.items(stream, str(path), name))

    def items(self, stream: TextIO, path: str, name: str) -> Iterator[Item]:
        """The file's ending tells the format; without a known one, the first row does."""
        found = self.input_format
        start: list[str] = []
        if found == "auto":
            found = _SUFFIXES.get(ending_of(path), found)
        if found == "auto":
            found, start = _by_first_row(stream)
        if found == "conll":
            return stream_sentences(stream, path, "".join(start))
        if found == "text":
            return passages.paragraphs(chain(start, _pieces(stream)), path, name)
        lines = chain(start, stream)
        if found == "jsonl":
            return passages.json_lines(lines, path, name, self.text_field, self.id_field)
        if found == "documents":
            return passages.document_lines(lines, path, name)
        given: Literal["sentence", "tokens"] = "tokens" if found == "tokens" else "sentence"
        return passages.sentence_lines(lines, path, name, given)


def read_chunks(paths: Sequence[PathLike], input_format: InputFormat) -> Iterator[Chunk]:
    for path, name in zip(paths, document_names(paths), strict=True):
        yield from Reader(input_format).chunks(path, name)


def document_names(paths: Sequence[PathLike]) -> list[str]:
    """An id for each file, different from all the others'."""
    names: dict[str, None] = {}
    for name in member_names(paths):
        stem = "stdin" if name == STANDARD_STREAM else os.fsencode(name).decode(errors="replace")
        stem = as_id(stem)
        numbered = (f"{stem}_{number}" for number in count(2))
        names[next(free for free in chain([stem], numbered) if free not in names)] = None
    return list(names)


def ending_of(path: PathLike) -> str:
    return Path(str(path).removesuffix(".gz")).suffix.lower()


def size_of(item: Item) -> float:
    """Roughly, in words."""
    return len(item) if isinstance(item, Sentence) else 1 + len(item.text) / _CHARACTERS_PER_WORD


def _pieces(stream: TextIO) -> Iterator[str]:
    return iter(lambda: stream.readline(passages.LONGEST_PARAGRAPH), "")


def _by_first_row(stream: TextIO) -> tuple[InputFormat, list[str]]:
    """The format, and the lines that were read to find it."""
    seen = [""]
    for line in _pieces(stream):
        seen.append(line)
        if line.strip() and not line.startswith("#"):
            break
    found = next((name for name, row in _FIRST_ROWS.items() if row.match(seen[-1])), None)
    if found and not seen[-1].endswith("\n"):
        seen[-1] += stream.readline()
    return found or "text", seen[1:]


def _grouped(items: Iterable[Item]) -> Iterator[Chunk]:
    chunk, words = [], 0.0
    for item in items:
        chunk.append(item)
        words += size_of(item)
        if words >= _CHUNK_WORDS:
            yield chunk
            chunk, words = [], 0
    if chunk:
        yield chunk
