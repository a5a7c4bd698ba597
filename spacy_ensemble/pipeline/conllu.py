"""Docs to CoNLL-U and back, with nothing lost."""

import io
from collections.abc import Iterable, Iterator
from os import PathLike

from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from spacy_ensemble.errors import InputError
from spacy_ensemble.pipeline.docs.docbins import blank_vocab, read_any
from spacy_ensemble.pipeline.docs.placing import Place, as_id
from spacy_ensemble.pipeline.docs.rows import docs_with_rows, rows_of
from spacy_ensemble.pipeline.extensions import register_extensions
from spacy_ensemble.pipeline.loading import Model, load
from spacy_ensemble.treebank import Sentence, Source
from spacy_ensemble.treebank.conll import stream_sentences

register_extensions()


def to_conllu(
    docs: Doc | Span | Iterable[Doc | Span], *, name: str = "doc", votes: bool = False
) -> str:
    """CoNLL-U for a Doc, a Span or several, as `parse` writes it.

    `name` is the document's id, and starts those of its sentences; several Docs are numbered.
    `votes` adds each member's arc. A Doc from `from_conllu`, `convert` or `parse` gives back its
    own rows and ids, with whatever has been changed in it since.
    """
    if isinstance(docs, Doc | Span):
        named = iter([(as_id(name), docs)])
    else:
        named = ((f"{as_id(name)}-{number}", doc) for number, doc in enumerate(docs, 1))
    sentences: list[Sentence] = []
    for identifier, doc in named:
        if not isinstance(doc, Doc | Span):
            raise InputError(f"to_conllu takes Docs, and got a {type(doc).__name__}")
        whole = doc if isinstance(doc, Doc) else doc.as_doc(copy_user_data=True)
        sentences += rows_of(whole, Place(identifier, identifier), votes)
    return "".join(map(Sentence.to_conllu, sentences))


def from_conllu(
    source: Source, model: Model | Vocab | None = None, *, sentences_per_doc: int = 1
) -> list[Doc]:
    """Docs from CoNLL-U text, a path, `conllu`'s TokenLists, or a list of those.

    Each has `sentences_per_doc` sentences, with their text, words, tags, trees and confidences,
    and `doc.user_data["sent_ids"]`. They use the vocabulary of `model`, which they need in order
    to go through that pipeline. `to_conllu` gives the rows back, even after a
    `DocBin(store_user_data=True)`.
    """
    if not isinstance(model, Vocab):
        model = blank_vocab() if model is None else load(model).vocab
    return list(docs_with_rows(model, _sentences(source), sentences_per_doc))


def _sentences(source: Source) -> Iterator[Sentence]:
    if isinstance(source, str) and (not source or "\n" in source or "\t" in source):
        yield from stream_sentences(io.StringIO(source, newline=None), "the CoNLL-U text")
    elif isinstance(source, list | tuple) and all(
        isinstance(item, str | PathLike) for item in source
    ):
        for item in source:
            yield from _sentences(item)
    else:
        yield from read_any(source)
