"""Parses one chunk of a corpus."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from spacy_ensemble.errors import InputError
from spacy_ensemble.experiments.parsing.checks import keep_checked_arcs, with_checked_cells
from spacy_ensemble.experiments.parsing.chunks import Chunk, Item
from spacy_ensemble.experiments.parsing.passages import Passage
from spacy_ensemble.pipeline.docs.attributes import copy_tags, read_column
from spacy_ensemble.pipeline.docs.building import docs_of_texts
from spacy_ensemble.pipeline.docs.conll import WORD_COLUMNS, blank_docs, sentence_of_tokens
from spacy_ensemble.pipeline.docs.placing import label, placed_sentences
from spacy_ensemble.pipeline.docs.rows import Parse
from spacy_ensemble.pipeline.docs.words import Words
from spacy_ensemble.pipeline.loading import reads_input_tags
from spacy_ensemble.text.folding import written_form
from spacy_ensemble.treebank import MAX_SENTENCE_WORDS, Column, Sentence
from spacy_ensemble.treebank.annotations import NEW_DOCUMENT_KEY, OutputOptions, Tally, short_enough
from spacy_ensemble.treebank.checked import has_checks
from spacy_ensemble.treebank.sentence import BLANK

_SENTENCES_PER_DOC = 32


@dataclass(slots=True)
class Parsed:
    """What became of one item of a chunk."""

    sentences: list[Sentence]
    kept: list[bool]  # whether each is sure enough to write
    doc: Doc | None = None  # that of a passage; given sentences share theirs
    fields: dict[str, Any] = field(default_factory=dict)


def parse_chunk(nlp: Language, chunk: Chunk, options: OutputOptions, tally: Tally) -> list[Parsed]:
    """Given sentences keep their words and all else that the pipeline does not predict."""
    chunk = with_given_words(nlp, chunk)
    sentences = [item for item in chunk if isinstance(item, Sentence)]
    passages = [item for item in chunk if isinstance(item, Passage)]
    short = short_enough(sentences, options, tally)
    sure = _parse_sentences(nlp, [sentences[number] for number in short], options, tally)
    kept = dict(zip(short, sure, strict=True))
    given = (Parsed([one], [kept.get(number, True)]) for number, one in enumerate(sentences))
    found = _parse_passages(nlp, passages, options, tally)
    return [next(given if isinstance(item, Sentence) else found) for item in chunk]


def with_given_words(nlp: Language, chunk: Chunk) -> Chunk:
    """Lines of tokens become sentences, with the words that the tokenizer finds in each token."""

    def spell_out(item: Item) -> Item:
        if isinstance(item, Sentence) or item.given != "tokens":
            return item
        sentence = sentence_of_tokens(nlp, item.text.split())
        sentence.set_comment(NEW_DOCUMENT_KEY, item.place.document)
        label(sentence, item.fields["id"], item.place)
        return sentence

    return list(map(spell_out, chunk))


def _parse_sentences(
    nlp: Language, sentences: list[Sentence], options: OutputOptions, tally: Tally
) -> list[bool]:
    """Annotates in place, and says which sentences to keep."""
    if not sentences:
        return []
    # This package's parsers never look across a boundary, so they can take many sentences in one
    # Doc, which is faster. Other components might.
    is_ours = all(
        type(pipe).__module__.startswith("spacy_ensemble.") and not hasattr(type(pipe), "inner")
        for _, pipe in nlp.pipeline
    )
    size = _SENTENCES_PER_DOC if is_ours else 1
    words = blank_docs(
        nlp.vocab, [sentences[start : start + size] for start in range(0, len(sentences), size)]
    )
    columns: Sequence[Column] = WORD_COLUMNS
    if reads_input_tags(nlp):
        for sentence in sentences:
            if set(sentence[Column.UPOS]) == {BLANK}:
                raise InputError(
                    f"{sentence.where()}: this pipeline needs UPOS tags, and the input has none"
                )
        copy_tags(words, sentences)
        columns = [Column.LEMMA]
    parsed = _run(nlp, words.docs)
    if len(parsed) != len(words):
        raise InputError("the pipeline merges or splits tokens, so it cannot parse given words")
    parsed.lengths = words.lengths
    any_checks = any(map(has_checks, sentences))
    for column in columns:
        if set(predicted := read_column(parsed, column)) != {BLANK}:
            cells = map(written_form, predicted) if column == Column.LEMMA else iter(predicted)
            for sentence in sentences:
                new = list(islice(cells, len(sentence)))
                sentence[column] = with_checked_cells(sentence, column, new) if any_checks else new
    parse = Parse.of(parsed, options.votes or any_checks)
    if any_checks:
        keep_checked_arcs(sentences, parse)
    return parse.write(sentences, options, tally)


def _parse_passages(
    nlp: Language, passages: list[Passage], options: OutputOptions, tally: Tally
) -> Iterator[Parsed]:
    if reads_input_tags(nlp):
        place = passages[0].place
        raise InputError(
            f"{place.path}:{place.line}: this pipeline needs UPOS tags; give it tagged CoNLL-U"
        )
    docs = docs_of_texts(nlp, [passage.text for passage in passages])
    lines = [number for number, passage in enumerate(passages) if passage.is_sentence]
    if lines:
        words = Words([docs[number] for number in lines])
        words.decide_sentences(np.zeros(len(words), bool))
        words.write_sentences()
    results = {}
    for number in lines:
        if len(docs[number]) * 2 > MAX_SENTENCE_WORDS:
            (sentences,) = placed_sentences(Words([docs[number]]), [passages[number].place])
            if not short_enough(sentences, options, tally):
                results[number] = Parsed(sentences, [True], docs[number], passages[number].fields)
    if short := [number for number in range(len(docs)) if number not in results]:
        words = _run(nlp, [docs[number] for number in short])
        placed = placed_sentences(words, [passages[number].place for number in short])
        kept = iter(
            Parse.of(words, options.votes).write(list(chain(*placed)), options, tally)
            if len(words)
            else ()
        )
        for number, doc, sentences in zip(short, words.docs, placed, strict=True):
            sure = list(islice(kept, len(sentences)))
            results[number] = Parsed(sentences, sure, doc, passages[number].fields)
    yield from map(results.__getitem__, range(len(docs)))


def _run(nlp: Language, docs: Sequence[Doc]) -> Words:
    parsed = list(nlp.pipe(docs))
    if not all(doc.has_annotation("DEP") or doc.text.isspace() for doc in parsed):
        raise InputError("the pipeline has no parser")
    return Words(parsed)
