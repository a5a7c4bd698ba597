"""Cuts input files into pieces of work whose size does not depend on the corpus."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Literal, TextIO

from spacy_ensemble.errors import InputError
from spacy_ensemble.files import PathLike, open_text, require_utf8
from spacy_ensemble.treebank import Sentence
from spacy_ensemble.treebank.conll import stream_sentences
from spacy_ensemble.treebank.parsebank import member_names

# "text" has paragraphs between blank lines, "lines" has a sentence on each line, and "tokens"
# has that too, with spaces between its words.
InputFormat = Literal["auto", "conll", "text", "lines", "tokens"]

_CHUNK_WORDS = 8000
_CHARACTERS_PER_WORD = 6
_LONG_PARAGRAPH = 20_000  # characters; from here on it ends at a line that ends like a sentence
_LONGEST_PARAGRAPH = 200_000
_CONLL_SUFFIXES = {".conllu", ".conll", ".conllx"}
_SENTENCE_END = re.compile(r"[.!?。！？؟।][\"'”’»)\s]*$")


@dataclass(frozen=True, slots=True)
class Passage:
    text: str
    document: str
    number: int  # from 1, within its document
    offset: int  # in characters, with each line break as one
    where: str
    is_sentence: bool


Chunk = list[Sentence] | list[Passage]


def read_chunks(paths: Sequence[PathLike], input_format: InputFormat) -> Iterator[Chunk]:
    for path, name in zip(paths, member_names(paths), strict=True):
        name = "stdin" if name == "-" else os.fsencode(name).decode(errors="replace")
        document = re.sub(r"[\s/]+", "_", name)
        with open_text(path) as stream:
            lines, found = _with_format(stream, path, input_format)
            if found == "conll":
                yield from _grouped(stream_sentences(stream, str(path), "".join(lines)))
            elif found == "tokens":
                yield from _grouped(map(_from_tokens, _passages(lines, path, document, True)))
            else:
                yield from _grouped(_passages(lines, path, document, found == "lines"))


def _with_format(
    stream: TextIO, path: PathLike, given: InputFormat
) -> tuple[Iterable[str], InputFormat]:
    """The file's ending decides; without a known one, the first row does.

    Gives all the lines of text, but of CoNLL only those that it has taken from the stream.
    """
    suffix = Path(str(path).removesuffix(".gz")).suffix.lower()
    if given == "conll" or (given == "auto" and suffix in _CONLL_SUFFIXES):
        return [], "conll"
    if given not in ("auto", "text"):
        return stream, given
    lines = iter(lambda: stream.readline(_LONGEST_PARAGRAPH), "")
    seen = []
    for line in lines:
        seen.append(line)
        if line.strip() and not line.startswith("#"):
            break
    if given == "auto" and seen and re.match(r"1(-\d+)?(\t.*\t|( \S+){9}$)", seen[-1]):
        return seen, "conll"
    return chain(seen, lines), "text"


def _passages(
    lines: Iterable[str], path: PathLike, document: str, by_line: bool
) -> Iterator[Passage]:
    parts: list[str] = []
    size = offset = count = 0
    line_number = first_line = 1
    for line in chain(lines, ["\n", "\n"]):
        require_utf8(line, path, line_number)
        if "\0" in line:
            raise InputError(f"{path}:{line_number}: not UTF-8 text; save the file as UTF-8")
        is_whole = line.endswith("\n")
        line_number += is_whole
        parts.append(line)
        size += len(line)
        ends = (
            by_line
            or line.isspace()
            or (size > _LONG_PARAGRAPH and _SENTENCE_END.search(line[-20:]))
        )
        if (ends and is_whole) or (size >= _LONGEST_PARAGRAPH and not by_line):
            text, rest = "".join(parts), ""
            if not is_whole and " " in text:
                text, rest = text[: text.rindex(" ") + 1], text[text.rindex(" ") + 1 :]
            if not text.isspace():
                count += 1
                yield Passage(text, document, count, offset, f"{path}:{first_line}", by_line)
            offset += len(text)
            parts, size, first_line = [rest], len(rest), line_number
    if not count:
        raise InputError(f"{path}:1: the file is empty")


def _from_tokens(passage: Passage) -> Sentence:
    sentence = Sentence.from_forms(passage.text.split())
    if passage.number == 1:
        sentence.set_comment("newdoc id", passage.document)
    sentence.set_comment("sent_id", f"{passage.document}-{passage.number}")
    sentence.set_comment("text", " ".join(sentence.forms))
    sentence.path, _, line = passage.where.rpartition(":")
    sentence.line = int(line) - len(sentence.comments)
    return sentence


def _grouped(items: Iterable) -> Iterator[list]:
    chunk, words = [], 0.0
    for item in items:
        chunk.append(item)
        words += len(item) if isinstance(item, Sentence) else len(item.text) / _CHARACTERS_PER_WORD
        if words >= _CHUNK_WORDS:
            yield chunk
            chunk, words = [], 0
    if chunk:
        yield chunk
