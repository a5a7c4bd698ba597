"""Treebanks as `.spacy` files, and back."""

import zlib
from collections.abc import Iterator

from spacy.tokens import DocBin
from spacy.util import minibatch
from spacy.vocab import Vocab

from spacy_ensemble.errors import InputError
from spacy_ensemble.files import PathLike, refuse_overwrite, replacing
from spacy_ensemble.pipeline.docs.conll import WORD_COLUMNS, annotated_docs, sentences_of
from spacy_ensemble.pipeline.docs.words import Words
from spacy_ensemble.treebank import Sentence, read_sentences, write_sentences
from spacy_ensemble.treebank.conll import require_tree, sentences_in

_SUFFIX = ".spacy"
_SOURCE = "conllu"  # in a Doc's user data: its rows, with all that a Doc cannot hold


def convert(source: PathLike, output: PathLike | None, sentences_per_doc: int = 10) -> None:
    """From CoNLL or `.spacy`, to `.spacy` if `output` ends so and else to CoNLL-U."""
    refuse_overwrite(output, [source])
    sentences = _read_any(source)
    if output is None or not str(output).endswith(_SUFFIX):
        write_sentences(sentences, output)
        return
    docs, vocab = DocBin(store_user_data=True), blank_vocab()
    for group in minibatch(sentences, sentences_per_doc):
        for sentence in group:
            require_tree(sentence, partial=True)
        (doc,) = annotated_docs(vocab, [group]).docs
        doc.user_data[_SOURCE] = "".join(map(Sentence.to_conllu, group))
        docs.add(doc)
    with replacing(output) as draft:
        docs.to_disk(draft)


def read_treebank(path: PathLike, *, partial: bool = False) -> list[Sentence]:
    """Training data from CoNLL or `.spacy`, checked to be trees within the length limit."""
    sentences = list(_read_any(path))
    for sentence in sentences:
        require_tree(sentence, partial=partial)
        sentence.require_within_limit()
    return sentences


def blank_vocab() -> Vocab:
    from spacy.lang.xx import MultiLanguage

    return MultiLanguage().vocab


def _read_any(path: PathLike) -> Iterator[Sentence]:
    return _read_docbin(path) if str(path).endswith(_SUFFIX) else read_sentences(path)


def _read_docbin(path: PathLike) -> Iterator[Sentence]:
    vocab = blank_vocab()
    try:
        docs = list(DocBin(store_user_data=True).from_disk(path).get_docs(vocab))
    except (ValueError, KeyError, zlib.error):
        raise InputError(f"{path}: not a .spacy file, or a damaged one") from None
    for number, doc in enumerate(docs, 1):
        words = Words([doc])
        text = doc.user_data.get(_SOURCE)
        source = list(sentences_in(text, f"{path}, Doc {number}")) if text else []
        if [form for sentence in source for form in sentence.forms] == words.forms and source:
            yield from _with_edits(source, words, vocab)
        else:
            yield from sentences_of(words)


def _with_edits(source: list[Sentence], words: Words, vocab: Vocab) -> list[Sentence]:
    """The source rows, with whatever has been changed in the Doc since it was converted."""
    then = annotated_docs(vocab, [source])
    if all(head >= 0 for sentence in source for head in sentence.heads):
        if then.lengths.tolist() != words.lengths.tolist():
            return sentences_of(words)
    else:
        words.lengths = then.lengths  # open heads do not keep their sentences apart in a DocBin
    for sentence, before, now in zip(source, sentences_of(then), sentences_of(words), strict=True):
        for column in WORD_COLUMNS:
            if now[column] != before[column]:
                sentence[column] = now[column]
        if (now.heads, now.labels) != (before.heads, before.labels):
            sentence.set_tree(now.heads, now.labels)
    return source
