"""Noun chunks for UD trees, in any language. Pickled Docs name this module, so it stays here."""

from collections.abc import Callable, Iterator

from spacy.attrs import DEP
from spacy.errors import Errors
from spacy.tokens import Doc, Span, Token
from spacy.vocab import Vocab

from spacy_ensemble.treebank.sentence import base_label
from spacy_ensemble.treebank.universal import RELATIONS

_NOMINAL_TAGS = {"NOUN", "PROPN", "PRON"}
_NOMINAL_LABELS = {"nsubj", "obj", "iobj", "obl", "nmod", "appos", "vocative"}
# Dependents that belong to the chunk of their head.
_INSIDE = {"det", "amod", "nummod", "compound", "flat", "fixed", "goeswith", "clf"}
_POSSESSOR = "nmod:poss"
_SAMPLE_TOKENS = 1000


class UDNounChunks:
    """Docs with other labels, as from `en_core_web_sm`, go to the language's own iterator."""

    def __init__(self, fallback: Callable | None) -> None:
        self.fallback = fallback

    def __call__(self, doclike: Doc | Span) -> Iterator[tuple[int, int, int]]:
        doc = doclike.doc
        if not doc.has_annotation("DEP"):
            raise ValueError(Errors.E029)
        if self.fallback is not None and not _has_ud_labels(doc):
            yield from self.fallback(doclike)
            return
        label = doc.vocab.strings.add("NP")
        covered = 0
        for token in _whole_sentences(doclike):
            if _heads_chunk(token):
                start, end = _extent(token)
                start = max(start, covered)
                if start <= token.i:
                    covered = end
                    if doclike[0].i <= start and end <= doclike[-1].i + 1:
                        yield start, end, label


def install_noun_chunks(vocab: Vocab) -> None:
    if not isinstance(vocab.get_noun_chunks, UDNounChunks):
        vocab.get_noun_chunks = UDNounChunks(vocab.get_noun_chunks)


def use_noun_chunks(doc: Doc) -> None:
    """For a sourced component, whose factory never saw the pipeline that made the Doc."""
    install_noun_chunks(doc.vocab)
    doc.noun_chunks_iterator = doc.vocab.get_noun_chunks


def _has_ud_labels(doc: Doc) -> bool:
    """The Doc's start decides for all its spans alike."""
    hashes = set(doc[:_SAMPLE_TOKENS].to_array([DEP]).ravel().tolist()) - {0}
    return {base_label(doc.vocab.strings[label].lower()) for label in hashes} <= RELATIONS


def _whole_sentences(doclike: Doc | Span) -> Doc | Span:
    if isinstance(doclike, Doc) or not len(doclike):
        return doclike
    return doclike.doc[doclike[0].sent.start : doclike[-1].sent.end]


def _is_inside(token: Token) -> bool:
    is_possessor = token.dep_ == _POSSESSOR and token.i < token.head.i
    return is_possessor or base_label(token.dep_) in _INSIDE


def _is_nominal(token: Token) -> bool:
    return token.pos_ in _NOMINAL_TAGS if token.pos else base_label(token.dep_) in _NOMINAL_LABELS


def _heads_chunk(token: Token) -> bool:
    return _is_nominal(token) and not (_is_inside(token) and _is_nominal(token.head))


def _extent(head: Token) -> tuple[int, int]:
    """The words around `head` that belong to it without a gap, so crossing arcs pull in nothing."""
    members = {head.i}
    pending = [child for child in head.children if _is_inside(child)]
    while pending:
        token = pending.pop()
        members.add(token.i)
        pending += [c for c in token.children if not (c.dep_ == "case" and c.i < token.i)]

    def edge(step: int) -> int:
        reached = position = head.i
        while 0 <= position + step < len(head.doc):
            position += step
            other = head.doc[position]
            if position in members:
                reached = reached if other.is_punct or other.is_space else position
            elif not (other.is_punct or other.is_space):
                break
        return reached

    return edge(-1), edge(1) + 1
