"""Parses several independent inputs in memory and in one batch, each as `parse` would."""

import io
from collections.abc import Sequence
from itertools import chain, islice
from typing import Any, Literal

from spacy.language import Language

from spacy_ensemble.errors import InputError
from spacy_ensemble.experiments.parsing import passages
from spacy_ensemble.experiments.parsing.chunk_parsing import parse_chunk
from spacy_ensemble.experiments.parsing.chunks import Chunk, InputFormat, Reader
from spacy_ensemble.experiments.parsing.formats import as_records, as_sentences
from spacy_ensemble.files import require_utf8
from spacy_ensemble.pipeline.docs.placing import as_id
from spacy_ensemble.treebank import Sentence
from spacy_ensemble.treebank.annotations import OutputOptions, Tally

Result = list[Sentence] | list[dict[str, Any]] | InputError


def read_text(data: str, input_format: InputFormat = "text", name: str = "doc") -> Chunk:
    """What `parse` reads in a file called `name` that holds `data`."""
    stream = io.StringIO(data.removeprefix("\ufeff"), newline=None)
    return list(Reader(input_format).items(stream, name, as_id(name)))


def read_document(text: str, name: str = "doc") -> Chunk:
    """One document with the id `name`, like a record of JSONL."""
    require_utf8(text, name, 1)
    return [passages.document(text, {"id": name}, as_id(name), name)]


def parse_inputs(
    nlp: Language,
    inputs: Sequence[Chunk],
    *,
    options: OutputOptions = OutputOptions(),  # noqa: B008
    output_format: Literal["conllu", "jsonl"] = "conllu",
) -> list[Result]:
    """For each input its sentences or JSON records, or else its error, which spares the others."""
    items = (item.copy() if isinstance(item, Sentence) else item for item in chain(*inputs))
    try:
        with nlp.memory_zone():
            parsed = iter(parse_chunk(nlp, list(items), options, Tally()))
            by_input = [list(islice(parsed, len(chunk))) for chunk in inputs]
            if output_format == "conllu":
                return list(map(as_sentences, by_input))
            return [as_records(nlp.vocab, results, options) for results in by_input]
    except InputError as error:
        if len(inputs) == 1:
            return [error]
    halves = inputs[: len(inputs) // 2], inputs[len(inputs) // 2 :]
    return [
        result
        for half in halves
        for result in parse_inputs(nlp, half, options=options, output_format=output_format)
    ]
