"""Unannotated text as sentences to learn from."""

import numpy as np
from spacy.language import Language

from spacy_ensemble.experiments.parsing.chunks import InputFormat, Passage, read_chunks
from spacy_ensemble.files import PathLike
from spacy_ensemble.pipeline.docs.conll import sentences_of
from spacy_ensemble.pipeline.docs.words import Words
from spacy_ensemble.text.sentences import LONGEST_FOUND
from spacy_ensemble.treebank import Sentence


def read_raw_text(nlp: Language, path: PathLike, input_format: InputFormat) -> list[Sentence]:
    """The pipeline finds the words and sentences where the format does not give them."""
    sentences: list[Sentence] = []
    for chunk in read_chunks([path], input_format):
        passages = [item for item in chunk if isinstance(item, Passage)]
        if not passages:
            sentences += chunk  # type: ignore[arg-type]
            continue
        docs = [nlp.make_doc(passage.text) for passage in passages]
        if not passages[0].is_sentence:
            for _, pipe in nlp.pipeline:
                if Words(docs).has_open_boundaries:
                    docs = list(pipe.pipe(docs) if hasattr(pipe, "pipe") else map(pipe, docs))
        words = Words(docs)
        words.decide_sentences(np.zeros(len(words), bool))
        sentences += sentences_of(words)
    return [sentence for sentence in sentences if len(sentence) <= LONGEST_FOUND]
