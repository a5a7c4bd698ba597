"""UDPipe's input and output formats. Each is written `name` or `name=option;option`."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from spacy_ensemble.errors import InputError
from spacy_ensemble.experiments.parsing.chunks import Chunk
from spacy_ensemble.experiments.parsing.passages import require_text
from spacy_ensemble.experiments.parsing.texts import read_text
from spacy_ensemble.pipeline.docs.placing import Place, label
from spacy_ensemble.server.udpipe.spacing import original_text
from spacy_ensemble.treebank import Sentence
from spacy_ensemble.treebank.annotations import NEW_DOCUMENT_KEY, NEW_PARAGRAPH

Writer = Callable[[Sequence[Sentence]], str]

_NAME = "doc"  # starts the ids, as a file's name does for `parse`
_NO_BREAK_SPACE = "\xa0"  # stands for a space inside a word
_LINE_BREAK = re.compile(r"\r\n?|\n")


def options_in(text: str) -> set[str]:
    return {option.partition("=")[0].strip() for option in text.split(";")}


def read_words(data: str, input_format: str) -> Chunk:
    name = input_format.partition("=")[0]
    if name == "conllu":
        return read_text(data, "conll", _NAME)
    if name not in ("horizontal", "vertical"):
        raise InputError(f"unknown input {name!r:.100}; choose from conllu, horizontal, vertical")
    require_text(data, _NAME, 1)
    lines = _LINE_BREAK.split(data.removeprefix("\ufeff"))
    sentences: Chunk = []
    for line, forms in _horizontal(lines) if name == "horizontal" else _vertical(lines):
        if words := [" ".join(form.split()) for form in forms if form.strip()]:
            sentence = Sentence.from_forms(words)
            sentence.set_comment(NEW_DOCUMENT_KEY, None if sentences else _NAME)
            label(sentence, f"{_NAME}-{len(sentences) + 1}", Place(_NAME, path=_NAME, line=line))
            sentences.append(sentence)
    return sentences


def _horizontal(lines: list[str]) -> Iterable[tuple[int, list[str]]]:
    return ((number, re.split("[ \t]", line)) for number, line in enumerate(lines, 1))


def _vertical(lines: list[str]) -> Iterable[tuple[int, list[str]]]:
    start = 0
    for end, line in enumerate([*lines, ""]):
        if not line.strip():
            yield start + 1, [row.partition("\t")[0] for row in lines[start:end]]
            start = end + 1


def writer_for(output_format: str) -> Writer:
    name, _, rest = output_format.partition("=")
    options = options_in(rest)
    if name == "conllu" and "v1" not in options:
        return lambda sentences: "".join(map(Sentence.to_conllu, sentences))
    if name == "plaintext" and "normalized_spaces" not in options:
        return original_text
    if name not in _SENTENCE_WRITERS:
        raise InputError(
            f"unknown output {output_format!r:.100}; choose from conllu, "
            + ", ".join(_SENTENCE_WRITERS)
        )
    return partial(_write, _SENTENCE_WRITERS[name], name == "plaintext" or "paragraphs" in options)


def _write(
    write: Callable[[Sentence], str], paragraphs: bool, sentences: Sequence[Sentence]
) -> str:
    parts: list[str] = []
    for sentence in sentences:
        opens = any(line.startswith(("# newdoc", NEW_PARAGRAPH)) for line in sentence.comments)
        parts.append("\n" * bool(paragraphs and opens and parts) + write(sentence) + "\n")
    return "".join(parts)


_SENTENCE_WRITERS: dict[str, Callable[[Sentence], str]] = {
    "horizontal": lambda s: " ".join(form.replace(" ", _NO_BREAK_SPACE) for form in s.forms),
    "vertical": lambda s: "\n".join(s.forms) + "\n",
    "plaintext": lambda s: s.text,
}
