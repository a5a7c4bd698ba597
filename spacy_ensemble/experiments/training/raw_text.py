"""Unannotated text as Docs and sentences to learn from."""

from collections.abc import Iterator, Sequence

import numpy as np
from spacy.language import Language

from spacy_ensemble.experiments.parsing.chunk_parsing import with_given_words
from spacy_ensemble.experiments.parsing.chunks import Chunk, InputFormat, Passage, read_chunks
from spacy_ensemble.files import PathLike
from spacy_ensemble.pipeline.docs.building import docs_of_texts
from spacy_ensemble.pipeline.docs.conll import blank_docs, sentences_of
from spacy_ensemble.pipeline.docs.words import Words
from spacy_ensemble.text.sentences import LONGEST_FOUND
from spacy_ensemble.treebank import Sentence


def raw_chunks(paths: Sequence[PathLike], input_format: InputFormat) -> Iterator[Chunk]:
    """Without the given sentences that are too long to be real ones."""
    for chunk in read_chunks(paths, input_format):
        if kept := [item for item in chunk if _given_words(item) <= LONGEST_FOUND]:
            yield kept


def chunk_text(chunk: Chunk) -> str:
    """All that a parse of the chunk depends on."""
    return repr(
        [(item.text, item.given) if isinstance(item, Passage) else item.forms for item in chunk]
    )


def chunk_docs(nlp: Language, chunk: Chunk) -> Words:
    """Tokenized, with the sentence boundaries that the input gives and nothing else."""
    chunk = with_given_words(nlp, chunk)
    passages = [item for item in chunk if isinstance(item, Passage)]
    if not passages:
        return blank_docs(nlp.vocab, [[item] for item in chunk if isinstance(item, Sentence)])
    words = Words(docs_of_texts(nlp, [passage.text for passage in passages]))
    if passages[0].is_sentence:
        words.decide_sentences(np.zeros(len(words), bool))
        words.write_sentences()
    return words


def read_raw_text(
    nlp: Language, paths: Sequence[PathLike], input_format: InputFormat
) -> list[Sentence]:
    """The pipeline's splitter finds the sentences where the format does not give them."""
    splitter = next(pipe.splitter for _, pipe in nlp.pipeline if hasattr(pipe, "splitter"))
    sentences: list[Sentence] = []
    for chunk in raw_chunks(paths, input_format):
        words = chunk_docs(nlp, chunk)
        splitter.settle(words)
        sentences += sentences_of(words)
    return sentences


def _given_words(item: Passage | Sentence) -> int:
    if isinstance(item, Sentence):
        return len(item)
    return len(item.text.split()) if item.is_sentence else 0
