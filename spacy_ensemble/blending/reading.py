"""Ballots from parsers' CoNLL files."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from spacy_ensemble.blending.label_sets import LabelSchemeError, require_one_scheme
from spacy_ensemble.blending.votes import Ballot, Vote
from spacy_ensemble.errors import InputError
from spacy_ensemble.files import PathLike
from spacy_ensemble.treebank import MAX_SENTENCE_WORDS, Column, Sentence
from spacy_ensemble.treebank.conll import no_sentences, require_tree
from spacy_ensemble.treebank.parsebank import Blocks, member_names, read_side_by_side
from spacy_ensemble.treebank.scanning import scan_arcs
from spacy_ensemble.treebank.sentence import BLANK, column_of

Versions = Sequence[Sentence]  # one sentence, as each member has it


def read_parsebank(
    gold: PathLike, paths: Sequence[PathLike], *, partial: bool = False
) -> tuple[Ballot, Vote]:
    """With `partial`, gold heads may be open."""
    if not paths:
        raise InputError("give at least one parser's file beside the gold one")
    rows = list(read_side_by_side([gold, *paths]))
    if not rows:
        raise no_sentences(gold)
    for row in rows:
        require_tree(row[0], partial=partial)
    for column, path in enumerate(paths, 1):
        if all(row[column].cells == row[0].cells for row in rows):
            raise InputError(f"{path}: is the gold file or a copy of it, so it cannot be a member")
    ballot = ballot_of([row[1:] for row in rows], member_names(paths))
    return ballot, Vote.from_sentences([row[0] for row in rows])


def ballot_of(chunk: Sequence[Versions], names: Sequence[str], with_words: bool = True) -> Ballot:
    """Tags come from the first member that has any."""
    by_member = list(zip(*chunk, strict=True))
    for sentence in by_member[0]:
        sentence.require_within_limit()
    ballot = Ballot(
        np.array([len(sentence) for sentence in by_member[0]]),
        {name: Vote.from_sentences(parse) for name, parse in zip(names, by_member, strict=True)},
    )
    if with_words:
        columns = (column_of(parse, Column.UPOS) for parse in by_member)
        tags = next((column for column in columns if set(column) != {BLANK}), None)
        ballot = replace(ballot, tags=tags, forms=column_of(by_member[0], Column.FORM))
    try:
        require_one_scheme(ballot)
    except LabelSchemeError as error:
        sentence_number = int(ballot.lengths.cumsum().searchsorted(error.word, side="right"))
        word = error.word - int(ballot.lengths[:sentence_number].sum())
        places = [chunk[sentence_number][names.index(name)].where(word) for name in error.members]
        raise InputError(f"{' and '.join(places)}: {error}") from None
    return ballot


def scanned_ballot(chunk: Sequence[Blocks], names: Sequence[str]) -> Ballot | None:
    """A quick way to the votes alone. Where anything is amiss, it leaves that to `ballot_of`."""
    votes, forms = {}, set()
    for name, blocks in zip(names, zip(*chunk, strict=True), strict=True):
        if None in blocks or (arcs := scan_arcs(text for _, text in blocks)) is None:
            return None
        forms.add(arcs.forms)
        sure = np.ones((len(arcs.heads), 1), np.float32)
        votes[name] = Vote(arcs.heads[:, None], arcs.labels[:, None], sure, arcs.label_names)
    ballot = Ballot(arcs.lengths, votes)  # type: ignore[union-attr]
    if len(forms) > 1 or ballot.lengths.max() > MAX_SENTENCE_WORDS:
        return None
    try:
        require_one_scheme(ballot)
    except LabelSchemeError:
        return None
    return ballot
