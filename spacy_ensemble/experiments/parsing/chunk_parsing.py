"""Parses one chunk of a corpus into CoNLL-U sentences."""

from collections.abc import Iterator, Sequence
from itertools import compress, islice

import numpy as np
from spacy.language import Language

from spacy_ensemble.errors import InputError
from spacy_ensemble.experiments.parsing.chunks import Chunk, Passage
from spacy_ensemble.pipeline.docs.attributes import copy_tags, read_column
from spacy_ensemble.pipeline.docs.conll import WORD_COLUMNS, blank_docs, sentences_by_doc
from spacy_ensemble.pipeline.docs.keys import CONFIDENCE
from spacy_ensemble.pipeline.docs.trees import read_tree
from spacy_ensemble.pipeline.docs.votes import load_votes, stored_members
from spacy_ensemble.pipeline.docs.words import Words
from spacy_ensemble.pipeline.loading import reads_input_tags
from spacy_ensemble.treebank import Column, Sentence
from spacy_ensemble.treebank.annotations import (
    OutputOptions,
    Tally,
    annotate_within_limit,
    write_predictions,
)
from spacy_ensemble.treebank.sentence import BLANK

_ANNOTATIONS = {
    Column.LEMMA: "LEMMA",
    Column.UPOS: "POS",
    Column.XPOS: "TAG",
    Column.FEATS: "MORPH",
}
_SENTENCES_PER_DOC = 32


def parse_chunk(
    nlp: Language, chunk: Chunk, options: OutputOptions, tally: Tally
) -> list[Sentence]:
    """Given sentences keep their words and all else that the pipeline does not predict."""
    if isinstance(chunk[0], Passage):
        return _parse_passages(nlp, chunk, options, tally)
    sentences: list[Sentence] = chunk

    def parse(numbers: list[int]) -> list[bool]:
        return _parse_sentences(nlp, [sentences[number] for number in numbers], options, tally)

    return annotate_within_limit(sentences, parse, options, tally)


def _parse_sentences(
    nlp: Language, sentences: list[Sentence], options: OutputOptions, tally: Tally
) -> list[bool]:
    """Annotates in place, and says which sentences to keep."""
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
    parsed = Words(list(nlp.pipe(words.docs)))
    if len(parsed) != len(words):
        raise InputError("the pipeline merges or splits tokens, so it cannot parse given words")
    parsed.lengths = words.lengths
    for column in columns:
        if any(doc.has_annotation(_ANNOTATIONS[column]) for doc in parsed.docs):
            cells = iter(read_column(parsed, column))
            for sentence in sentences:
                sentence[column] = islice(cells, len(sentence))
    return _write_trees(parsed, sentences, options, tally)


def _parse_passages(
    nlp: Language, passages: list[Passage], options: OutputOptions, tally: Tally
) -> list[Sentence]:
    if reads_input_tags(nlp):
        raise InputError(
            f"{passages[0].where}: this pipeline needs UPOS tags; give it tagged CoNLL-U"
        )
    docs = [nlp.make_doc(passage.text) for passage in passages]
    if passages[0].is_sentence:
        words = Words(docs)
        words.decide_sentences(np.zeros(len(words), bool))
        return parse_chunk(nlp, list(_located(words, passages)), options, tally)
    words = Words(list(nlp.pipe(docs)))
    sentences = list(_located(words, passages))
    return list(compress(sentences, _write_trees(words, sentences, options, tally)))


def _write_trees(
    words: Words, sentences: list[Sentence], options: OutputOptions, tally: Tally
) -> list[bool]:
    if not all(doc.has_annotation("DEP") for doc in words.docs):
        raise InputError("the pipeline has no parser")
    tree, confidences = read_tree(words), words.get_extension(CONFIDENCE)
    votes = load_votes(words, stored_members(words)[0]) if options.votes else {}
    return write_predictions(
        sentences,
        tree.tree_heads,
        tree.tree_labels,
        None if None in confidences else confidences,
        {name: vote.tree_arcs for name, vote in votes.items() if vote.names_heads},
        options,
        tally,
    )


def _located(words: Words, passages: list[Passage]) -> Iterator[Sentence]:
    """The Docs' sentences, with ids, text and each token's place in its file."""
    places = iter(words.keys(""))
    for passage, sentences in zip(passages, sentences_by_doc(words), strict=True):
        for number, sentence in enumerate(sentences, 1):
            own = list(islice(places, len(sentence)))
            ranges: list[str | None] = [None] * len(sentence)
            multiword_rows = dict(sentence.extra_rows)
            text = ""
            for token in sentence.tokens():
                text += token.text + " " * token.space_after
                start, end = own[token.start][2], own[token.end - 1][3]
                span = f"{passage.offset + start}:{passage.offset + end}"
                if row := multiword_rows.get(token.start):
                    row[Column.MISC] = f"{row[Column.MISC]}|TokenRange={span}".removeprefix(
                        f"{BLANK}|"
                    )
                else:
                    ranges[token.start] = span
            sentence.set_misc("TokenRange", ranges)
            if number == passage.number == 1:
                sentence.set_comment("newdoc id", passage.document)
            if number == 1 and not passage.is_sentence:
                sentence.comments.append("# newpar")
            sentence.set_comment("sent_id", f"{passage.document}-{passage.number}-{number}")
            sentence.set_comment("text", text.rstrip(" "))
            sentence.path, _, line = passage.where.rpartition(":")
            sentence.line = int(line) - len(sentence.comments)
            yield sentence
