"""Blends parsers' CoNLL files, and fits a blender on them."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from spacy_ensemble.blending.blender import Blender
from spacy_ensemble.blending.fitting import Fit, fit_blender
from spacy_ensemble.blending.label_sets import LabelSchemeError, require_one_scheme
from spacy_ensemble.blending.votes import Ballot, Vote
from spacy_ensemble.errors import InputError
from spacy_ensemble.files import PathLike, refuse_overwrite, write_text
from spacy_ensemble.treebank import MAX_SENTENCE_WORDS, Column, Sentence
from spacy_ensemble.treebank.annotations import OutputOptions, Tally, write_prediction
from spacy_ensemble.treebank.conll import require_tree
from spacy_ensemble.treebank.parsebank import member_names, read_side_by_side
from spacy_ensemble.treebank.sentence import BLANK, column_of

logger = logging.getLogger(__name__)

_WORDS_AT_ONCE = 4000
Versions = Sequence[Sentence]  # one sentence, as each member has it


@dataclass
class BlendSummary:
    tally: Tally = field(default_factory=Tally)
    unanimous: int = 0
    agreeing: Counter[str] = field(default_factory=Counter)

    def figures(self) -> dict[str, dict[str, float]]:
        """How often each member, and all at once, chose the blend's head and label."""
        counts = {**self.agreeing, "all members": self.unanimous}
        words = max(1, self.tally.words)
        return {name: {"agreement": 100 * count / words} for name, count in counts.items()}


def blend_files(
    paths: Sequence[PathLike],
    output: PathLike | None = None,
    blender: Blender | None = None,
    options: OutputOptions | None = None,
) -> BlendSummary:
    """Stream one tree for each sentence. All else is copied from the first file."""
    refuse_overwrite(output, paths)
    blender, options = blender or Blender(), options or OutputOptions()
    names = _names_for(blender, paths)
    summary = BlendSummary()
    with write_text(output) as stream:
        for chunk in _chunks(read_side_by_side(paths)):
            if options.skip_long and len(chunk[0][0]) > MAX_SENTENCE_WORDS:
                summary.tally.long_sentences_copied += 1
                stream.write(chunk[0][0].to_conllu())
            else:
                kept = _blend_chunk(chunk, names, blender, options, summary)
                stream.writelines(map(Sentence.to_conllu, kept))
    return summary


def fit_files(
    gold: PathLike,
    paths: Sequence[PathLike],
    weightings: Sequence[str] | None = None,
    decoders: Sequence[str] | None = None,
) -> Fit:
    """Fit a blender on the members' parses of the gold file's sentences."""
    return fit_blender(*read_parsebank(gold, paths), weightings, decoders)


def read_parsebank(gold: PathLike, paths: Sequence[PathLike]) -> tuple[Ballot, Vote]:
    rows = list(read_side_by_side([gold, *paths]))
    for row in rows:
        require_tree(row[0])
    ballot = ballot_of([row[1:] for row in rows], member_names(paths))
    return ballot, Vote.from_sentences([row[0] for row in rows])


def ballot_of(chunk: Sequence[Versions], names: Sequence[str], with_words: bool = True) -> Ballot:
    """Tags come from the first member that has any."""
    by_member = list(zip(*chunk, strict=True))
    for sentence in by_member[0]:
        sentence.require_within_limit()
    ballot = Ballot(
        np.array([len(sentence) for sentence in by_member[0]]),
        {name: Vote.from_sentences(own) for name, own in zip(names, by_member, strict=True)},
    )
    if with_words:
        columns = (column_of(own, Column.UPOS) for own in by_member)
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


def _names_for(blender: Blender, paths: Sequence[PathLike]) -> list[str]:
    names = member_names(paths)
    fitted = blender.members
    if fitted is None or set(fitted) == set(names):
        return names
    if len(fitted) != len(names) or any(
        n in fitted and n != f for n, f in zip(names, fitted, strict=True)
    ):
        raise InputError(f"the blender was fitted on {', '.join(fitted)}; got {', '.join(names)}")
    pairs = ", ".join(f"{path} as {name}" for path, name in zip(paths, fitted, strict=True))
    logger.info("The file names are not those of the fit, so they go by order: %s", pairs)
    return list(fitted)


def _chunks(rows: Iterable[Versions]) -> Iterator[list[Versions]]:
    """A sentence over the limit comes alone."""
    chunk: list[Versions] = []
    words = 0
    for row in rows:
        if chunk and (words >= _WORDS_AT_ONCE or len(row[0]) > MAX_SENTENCE_WORDS):
            yield chunk
            chunk, words = [], 0
        chunk.append(row)
        words += len(row[0]) if len(row[0]) <= MAX_SENTENCE_WORDS else _WORDS_AT_ONCE
    yield chunk


def _blend_chunk(
    chunk: list[Versions],
    names: list[str],
    blender: Blender,
    options: OutputOptions,
    summary: BlendSummary,
) -> Iterator[Sentence]:
    ballot = ballot_of(chunk, names, blender.weighting.reads_words)
    tree = blender.blend(ballot)
    agreeing = {
        name: (vote.heads == tree.heads) & (vote.relabelled(tree.label_names).labels == tree.labels)
        for name, vote in ballot.votes.items()
    }
    summary.agreeing.update({name: int(same.sum()) for name, same in agreeing.items()})
    summary.unanimous += int(np.all(list(agreeing.values()), axis=0).sum())
    heads, labels, confidences = tree.tree_heads, tree.tree_labels, tree.probs[:, 0].tolist()
    start = 0
    for versions in chunk:
        own = slice(start, start := start + len(versions[0]))
        votes = None
        if options.votes:
            arcs = (list(zip(version.heads, version.labels, strict=True)) for version in versions)
            votes = dict(zip(names, arcs, strict=True))
        if write_prediction(
            versions[0], heads[own], labels[own], confidences[own], votes, options, summary.tally
        ):
            yield versions[0]
