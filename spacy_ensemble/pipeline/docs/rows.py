"""Docs that remember their CoNLL-U rows, since those hold more than a Doc can."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from spacy.tokens import Doc
from spacy.util import minibatch
from spacy.vocab import Vocab

from spacy_ensemble.blending.votes import Vote
from spacy_ensemble.errors import InputError
from spacy_ensemble.pipeline.docs.conll import WORD_COLUMNS, annotated_docs, sentences_of
from spacy_ensemble.pipeline.docs.keys import CONFIDENCE
from spacy_ensemble.pipeline.docs.placing import Place, placed_sentences
from spacy_ensemble.pipeline.docs.trees import read_tree
from spacy_ensemble.pipeline.docs.votes import load_votes, mark_blended, store_vote, stored_members
from spacy_ensemble.pipeline.docs.words import Words
from spacy_ensemble.treebank import NO_HEAD, Sentence
from spacy_ensemble.treebank.annotations import (
    OutputOptions,
    Tally,
    arc_confidences,
    arc_votes,
    write_predictions,
)
from spacy_ensemble.treebank.conll import require_tree, sentences_in
from spacy_ensemble.treebank.sentence import Token

_ROWS = "conllu"  # keys of a Doc's user data
_SENTENCE_IDS = "sent_ids"
_DOCS_AT_ONCE = 64
_ROUNDING = 0.0006  # of a confidence in a row


@dataclass
class Parse:
    """What a pipeline has said about all the words of some Docs, end to end."""

    heads: list[int]
    labels: list[str]
    confidences: list[float] | None
    votes: dict[str, Vote]

    @classmethod
    def of(cls, words: Words, with_votes: bool) -> "Parse":
        tree, confidences = read_tree(words), words.get_extension(CONFIDENCE)
        votes = load_votes(words, max(stored_members(words), key=len)) if with_votes else {}
        return cls(
            tree.tree_heads,
            tree.tree_labels,
            None if None in confidences else confidences,
            {name: vote for name, vote in votes.items() if vote.names_heads},
        )

    def write(
        self, sentences: Sequence[Sentence], options: OutputOptions, tally: Tally
    ) -> list[bool]:
        """Says which sentences are sure enough to keep."""
        votes = {name: vote.tree_arcs for name, vote in self.votes.items() if options.votes}
        return write_predictions(
            sentences, self.heads, self.labels, self.confidences, votes, options, tally
        )


def docs_with_rows(vocab: Vocab, sentences: Iterable[Sentence], per_doc: int) -> Iterator[Doc]:
    if per_doc < 1:
        raise InputError(f"sentences_per_doc is {per_doc}; it must be 1 or more")
    for groups in minibatch(minibatch(sentences, per_doc), _DOCS_AT_ONCE):
        together = list(chain.from_iterable(groups))
        for sentence in together:
            require_tree(sentence, partial=True)
        words = annotated_docs(vocab, groups, list(map(_text_of, groups)))
        confidences = list(chain.from_iterable(map(arc_confidences, together)))
        if any(confidence is not None for confidence in confidences):
            words.set_extension(CONFIDENCE, confidences)
        for doc, group in zip(words.docs, groups, strict=True):
            remember_rows(doc, group)
            _restore_votes(doc, group)
        yield from words.docs


def remember_rows(doc: Doc, sentences: Sequence[Sentence]) -> None:
    doc.user_data[_ROWS] = "".join(map(Sentence.to_conllu, sentences))
    doc.user_data[_SENTENCE_IDS] = [sentence.comment("sent_id") for sentence in sentences]


def rows_of(doc: Doc, place: Place, votes: bool = False) -> list[Sentence]:
    """The rows that the Doc remembers, brought up to date, or else new ones for `place`."""
    words = Words([doc])
    if not len(words):
        return []
    remembered = list(sentences_in(doc.user_data.get(_ROWS, ""), place.path))
    sentences = _with_edits(remembered, words) if remembered else None
    is_new = sentences is None
    if sentences is None:
        (sentences,) = placed_sentences(words, [place])
    parse = Parse.of(words, votes)
    if is_new or _was_parsed_again(sentences, parse):
        parse.write(sentences, OutputOptions(votes=votes), Tally())
    return sentences


def _text_of(sentences: Sequence[Sentence]) -> str:
    """Each sentence is spaced as its `text` comment is, if that has the same tokens."""
    parts = []
    for sentence in sentences:
        tokens, text = list(sentence.tokens()), sentence.comment("text") or ""
        if not _is_made_of(text, tokens):
            text = sentence.text
        parts += [text, " " * tokens[-1].space_after]
    return "".join(parts[:-1])


def _is_made_of(text: str, tokens: list[Token]) -> bool:
    end = 0
    for token in tokens:
        start = text.find(token.text, end)
        if start < 0 or text[end:start].strip():
            return False
        end = start + len(token.text)
    return end == len(text)


def _with_edits(remembered: list[Sentence], words: Words) -> list[Sentence] | None:
    """None if the Doc's words or sentences are others by now."""
    then = annotated_docs(words.docs[0].vocab, [remembered])
    if len(then) != len(words):
        return None
    lengths = words.lengths
    if any(NO_HEAD in sentence.heads for sentence in remembered):
        words.lengths = then.lengths  # open heads do not keep their sentences apart in a DocBin
    old, new = sentences_of(then), sentences_of(words)
    if [sentence.forms for sentence in old] != [sentence.forms for sentence in new]:
        words.lengths = lengths
        return None
    for sentence, before, now in zip(remembered, old, new, strict=True):
        for column in WORD_COLUMNS:
            if now[column] != before[column]:
                sentence[column] = now[column]
        if (now.heads, now.labels) != (before.heads, before.labels):
            sentence.set_tree(now.heads, now.labels)
    return remembered


def _was_parsed_again(sentences: list[Sentence], parse: Parse) -> bool:
    if parse.votes and not all(all(arc_votes(sentence)) for sentence in sentences):
        return True
    written = np.array(list(chain.from_iterable(map(arc_confidences, sentences))), float)
    return parse.confidences is not None and not np.allclose(
        written, parse.confidences, atol=_ROUNDING
    )


def _restore_votes(doc: Doc, sentences: Sequence[Sentence]) -> None:
    by_word = list(chain.from_iterable(map(arc_votes, sentences)))
    for name in by_word[0]:
        if all(name in votes for votes in by_word):
            heads, labels = zip(*(votes[name] for votes in by_word), strict=True)
            store_vote(Words([doc]), name, Vote.from_tree(heads, labels))
    mark_blended(doc)
