"""Parsed chunks as CoNLL-U, JSON or a DocBin."""

import json
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, Literal, get_args

from spacy.tokens import Doc
from spacy.vocab import Vocab

from spacy_ensemble.blending.votes import Vote
from spacy_ensemble.errors import InputError
from spacy_ensemble.experiments.parsing.chunk_parsing import Parsed
from spacy_ensemble.experiments.parsing.chunks import JSON_SUFFIXES, ending_of
from spacy_ensemble.files import PathLike
from spacy_ensemble.pipeline.contractions import contraction_words
from spacy_ensemble.pipeline.docs.docbins import DOCBIN_SUFFIX, docbin_bytes
from spacy_ensemble.pipeline.docs.keys import CONFIDENCE
from spacy_ensemble.pipeline.docs.rows import docs_with_rows, remember_rows
from spacy_ensemble.pipeline.docs.trees import write_tree
from spacy_ensemble.pipeline.docs.votes import forget_votes
from spacy_ensemble.pipeline.docs.words import Words
from spacy_ensemble.pipeline.extensions import register_extensions
from spacy_ensemble.treebank import NO_HEAD, Sentence
from spacy_ensemble.treebank.annotations import OutputOptions, kept_sentences
from spacy_ensemble.treebank.sentence import BLANK

OutputFormat = Literal["auto", "conllu", "jsonl", "spacy"]

_FIELDS = "fields"  # in a Doc's user data
_NAMES_OF_SPACY = {"sents", "ents", "spans", "_", "underscore_token", "underscore_span"}
_LARGEST_INTEGER = 2**63 - 1  # in a DocBin


def format_for(output: PathLike | None, given: OutputFormat) -> OutputFormat:
    if given not in (formats := get_args(OutputFormat)):
        raise InputError(f"unknown output format {given!r}; choose from {formats}")
    ending = ending_of(output or "")
    if given == "auto":
        given = "spacy" if ending == DOCBIN_SUFFIX else "conllu"
        given = "jsonl" if ending in JSON_SUFFIXES else given
    if given == "spacy" and str(output).endswith(".gz"):
        raise InputError(f"{output}: a .spacy file is compressed already; leave out the .gz")
    return given


def as_bytes(
    vocab: Vocab, results: Sequence[Parsed], output_format: OutputFormat, options: OutputOptions
) -> bytes:
    if output_format == "conllu":
        return "".join(map(Sentence.to_conllu, as_sentences(results))).encode()
    if output_format == "jsonl":
        records = as_records(vocab, results, options)
        return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode()
    docs = []
    for doc, result in _docs(vocab, results, options):
        remember_rows(doc, result.sentences)
        doc.user_data[_FIELDS] = json.loads(json.dumps(_fields(result)), parse_int=_storable)
        docs.append(doc)
    return docbin_bytes(docs)


def as_sentences(results: Sequence[Parsed]) -> list[Sentence]:
    return kept_sentences(
        list(chain.from_iterable(result.sentences for result in results)),
        list(chain.from_iterable(result.kept for result in results)),
    )


def as_records(
    vocab: Vocab, results: Sequence[Parsed], options: OutputOptions
) -> list[dict[str, Any]]:
    """`Doc.to_json`, after the input's fields. One of those with a name of spaCy's is renamed."""
    register_extensions()  # a Ray worker has made no pipeline, so spaCy has not loaded the plugin
    records = []
    for doc, result in _docs(vocab, results, options):
        data = doc.to_json(underscore=[CONFIDENCE, *["arcs"] * options.votes])
        del data["_"][CONFIDENCE]  # each token has its own
        if words := contraction_words(doc):
            data["_"] = {"ud_words": words} | data["_"]
        if not data["_"]:
            del data["_"]
        fields = _fields(result)
        record = {}
        for name, value in fields.items():
            key = name
            while key in data or key in _NAMES_OF_SPACY or (key != name and key in fields):
                key = f"input_{key}"
            record[key] = value
        records.append(record | data)
    return records


def _docs(
    vocab: Vocab, results: Sequence[Parsed], options: OutputOptions
) -> Iterator[tuple[Doc, Parsed]]:
    """A Doc keeps its text, so its unsure sentences are left unparsed, unless all of them are."""
    results = [result for result in results if any(result.kept) or not result.kept]
    given = docs_with_rows(vocab, (r.sentences[0] for r in results if r.doc is None), 1)
    for result in results:
        doc = next(given) if result.doc is None else result.doc
        if result.doc is not None and (options.min_arc_confidence or not all(result.kept)):
            _leave_open(doc, result)
        if not options.votes:
            forget_votes(doc)
        yield doc, result


def _leave_open(doc: Doc, result: Parsed) -> None:
    for sentence, keep in zip(result.sentences, result.kept, strict=True):
        if not keep:
            sentence.set_tree([NO_HEAD] * len(sentence), [BLANK] * len(sentence))
    if result.sentences:
        write_tree(Words([doc]), Vote.from_sentences(result.sentences), with_confidence=False)


def _fields(result: Parsed) -> dict[str, Any]:
    return result.fields or {"id": result.sentences[0].comment("sent_id")}


def _storable(digits: str) -> int | str:
    return digits if abs(int(digits)) > _LARGEST_INTEGER else int(digits)
