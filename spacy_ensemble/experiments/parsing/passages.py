"""Cuts text into the passages that a pipeline gets one at a time."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, Literal
from unicodedata import normalize

from spacy_ensemble.errors import InputError
from spacy_ensemble.files import require_utf8
from spacy_ensemble.pipeline.docs.placing import Place

LONGEST_PARAGRAPH = 200_000  # characters
_LONG_PARAGRAPH = 20_000  # from here on it ends at a line that ends like a sentence
_CLOSERS = "[\"'”’»」』)]*"
_ENDS_LIKE_SENTENCE = re.compile(rf"[.!?。！？؟।]{_CLOSERS}[\s»]*$")
# Where to cut an endless paragraph, the best place first. Each match runs up to the last one.
_CUTS = [
    re.compile(pattern, re.DOTALL)
    for pattern in (rf".*(?:[.!?؟।]{_CLOSERS}\s|[。！？]{_CLOSERS}(?=\w))", r".*\s", r".*(?=\w)")
]
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


@dataclass(frozen=True, slots=True)
class Passage:
    text: str
    place: Place
    fields: dict[str, Any]  # its id, and whatever else came with it
    given: Literal["text", "sentence", "tokens"] = "text"

    @property
    def is_sentence(self) -> bool:
        return self.given != "text"


def paragraphs(pieces: Iterable[str], path: str, name: str) -> Iterator[Passage]:
    """`pieces` are lines, or parts of long ones. Long paragraphs come in several passages."""
    parts: list[str] = []
    size = offset = count = 0
    line = first_line = 1
    starts_line = opens_paragraph = True
    for piece in chain(pieces, [""]):
        require_text(piece, path, line)
        ends_line = piece.endswith("\n")
        is_last = not piece or (starts_line and ends_line and piece.isspace())
        starts_line, line, size = ends_line, line + ends_line, size + len(piece)
        parts.append(piece)
        may_end = ends_line and size > _LONG_PARAGRAPH and _ENDS_LIKE_SENTENCE.search(piece[-20:])
        if not (is_last or may_end or size >= LONGEST_PARAGRAPH):
            continue
        whole = "".join(parts)
        text = whole if is_last or may_end else whole[: _cut(whole)]
        if text.strip():
            count += 1
            passage = _stripped(text, Place(name, None, count, offset, path=path, line=first_line))
            ends_in_word = len(text) < size and not text[-1].isspace()
            place = replace(
                passage.place, opens_paragraph=opens_paragraph, ends_in_word=ends_in_word
            )
            yield replace(passage, place=place)
            opens_paragraph = False
        opens_paragraph |= is_last
        parts, size, offset = [whole[len(text) :]], size - len(text), offset + len(text)
        first_line = line - parts[0].count("\n")


def sentence_lines(
    lines: Iterable[str], path: str, name: str, given: Literal["sentence", "tokens"]
) -> Iterator[Passage]:
    offset = count = 0
    for line, text in enumerate(lines, 1):
        require_text(text, path, line)
        if text.strip():
            count += 1
            place = Place(name, None, count, offset, opens_paragraph=False, path=path, line=line)
            yield replace(_stripped(text, place), given=given)
        offset += len(text)


def document_lines(lines: Iterable[str], path: str, name: str) -> Iterator[Passage]:
    for line, text in enumerate(lines, 1):
        require_text(text, path, line)
        if text.strip():
            identifier = f"{name}-{line}"
            yield document(text.rstrip("\n"), {"id": identifier}, identifier, path, line)


def json_lines(
    lines: Iterable[str], path: str, name: str, text_field: str, id_field: str
) -> Iterator[Passage]:
    """Sentence ids come from the line's number, since the records' own may repeat."""
    for line, source in enumerate(lines, 1):
        require_text(source, path, line)
        if not (source := source.lstrip("\ufeff")).strip():
            continue
        fields = _record(source, f"{path}:{line}")
        if text_field not in fields:
            raise InputError(
                f"{path}:{line}: no field {text_field!r} among {', '.join(fields) or 'none'}; "
                "name the text's field with --text-field"
            )
        if not isinstance(text := fields[text_field], str):
            raise InputError(
                f"{path}:{line}: the field {text_field!r} holds {json.dumps(text):.40}, not text"
            )
        if fields.get(id_field) is None:
            fields[id_field] = f"{name}-{line}"
        if text_field == "text":
            del fields[text_field]
        yield document(text, fields, f"{name}-{line}", path, line, id_field)


def document(
    text: str, fields: dict[str, Any], name: str, path: str, line: int = 1, id_field: str = "id"
) -> Passage:
    """Its text stays exactly as it is, and offsets count from its start."""
    identifier = normalize("NFC", " ".join(str(fields[id_field]).split())) or name
    return Passage(text, Place(name, identifier, path=path, line=line), fields)


def require_text(text: str, path: str, line: int) -> None:
    require_utf8(text, path, line)
    if "\0" in text:
        raise InputError(f"{path}:{line}: not UTF-8 text; save the file as UTF-8")


def _record(source: str, where: str) -> dict[str, Any]:
    try:
        record = json.loads(source)
        if _SURROGATE.search(source):
            json.dumps(record, ensure_ascii=False).encode()
    except UnicodeEncodeError:
        raise InputError(f"{where}: a \\u escape stands for half a character") from None
    except (ValueError, RecursionError) as error:
        cause = getattr(error, "msg", error)
        raise InputError(f"{where}: expected one JSON object on each line ({cause})") from None
    if not isinstance(record, dict):
        raise InputError(
            f"{where}: expected one JSON object on each line, not {source.strip():.40}"
        )
    return record


def _stripped(text: str, place: Place) -> Passage:
    """A part of a file, without the whitespace around it. The first opens the file's document."""
    place = replace(
        place,
        is_whole=False,
        document=place.name if place.number == 1 else None,
        offset=place.offset + len(text) - len(text.lstrip()),
    )
    return Passage(text.strip(), place, {"id": f"{place.name}-{place.number}"})


def _cut(text: str) -> int:
    """A place in the second half, so that what is left over stays short."""
    matches = (pattern.match(text, len(text) // 2) for pattern in _CUTS)
    return next((match.end() for match in matches if match), len(text) - 1)
