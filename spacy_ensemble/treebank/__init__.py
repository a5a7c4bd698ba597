"""Sentences, CoNLL files and tree topology.

The array convention of the whole package: words are numbered from 1 and ROOT is 0, so
`heads[i]` is the head of word `i + 1`. `NO_HEAD` marks a head left open.
"""

from spacy_ensemble.treebank.conll import (
    Source,
    read_sentences,
    read_source,
    read_trees,
    write_sentences,
)
from spacy_ensemble.treebank.sentence import (
    MAX_SENTENCE_WORDS,
    NO_HEAD,
    ROOT_LABEL,
    Column,
    Sentence,
    base_label,
)

__all__ = [
    "MAX_SENTENCE_WORDS",
    "NO_HEAD",
    "ROOT_LABEL",
    "Column",
    "Sentence",
    "Source",
    "base_label",
    "read_sentences",
    "read_source",
    "read_trees",
    "write_sentences",
]
