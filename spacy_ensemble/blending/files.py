"""Blends parsers' CoNLL files, and fits a blender on them."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from spacy_ensemble.blending.blender import Blender
from spacy_ensemble.blending.fitting import Fit, fit_blender
from spacy_ensemble.blending.reading import ballot_of, read_parsebank, scanned_ballot
from spacy_ensemble.blending.votes import Ballot, Vote
from spacy_ensemble.errors import InputError
from spacy_ensemble.files import PathLike, refuse_overwrite, write_text
from spacy_ensemble.treebank import Sentence
from spacy_ensemble.treebank.annotations import (
    OutputOptions,
    Tally,
    annotate_within_limit,
    write_predictions,
)
from spacy_ensemble.treebank.parsebank import (
    Blocks,
    blocks_side_by_side,
    member_names,
    parse_versions,
)

logger = logging.getLogger(__name__)

_CHARACTERS_AT_ONCE = 200_000


@dataclass
class BlendSummary:
    tally: Tally = field(default_factory=Tally)
    unanimous: int = 0
    agreeing: Counter[str] = field(default_factory=Counter)

    def count_agreement(self, ballot: Ballot, tree: Vote) -> None:
        same = {
            name: (vote.heads == tree.heads)
            & (vote.relabelled(tree.label_names).labels == tree.labels)
            for name, vote in ballot.votes.items()
        }
        self.agreeing.update({name: int(own.sum()) for name, own in same.items()})
        self.unanimous += int(np.all(list(same.values()), axis=0).sum())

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
        for chunk in _chunks(blocks_side_by_side(paths)):
            kept = _blend_chunk(chunk, paths, names, blender, options, summary)
            stream.write("".join(map(Sentence.to_conllu, kept)))
    return summary


def fit_files(
    gold: PathLike,
    paths: Sequence[PathLike],
    weightings: Sequence[str] | None = None,
    decoders: Sequence[str] | None = None,
) -> Fit:
    """Fit a blender on the members' parses of the gold file's sentences."""
    return fit_blender(*read_parsebank(gold, paths), weightings, decoders)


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


def _chunks(rows: Iterable[Blocks]) -> Iterator[list[Blocks]]:
    chunk: list[Blocks] = []
    size = 0
    for row in rows:
        if size >= _CHARACTERS_AT_ONCE:
            yield chunk
            chunk, size = [], 0
        chunk.append(row)
        size += _CHARACTERS_AT_ONCE if None in row else len(row[0][1])  # type: ignore[index]
    yield chunk


def _blend_chunk(
    chunk: list[Blocks],
    paths: Sequence[PathLike],
    names: list[str],
    blender: Blender,
    options: OutputOptions,
    summary: BlendSummary,
) -> list[Sentence]:
    reads_words = blender.weighting.reads_words
    scanned = None if reads_words else scanned_ballot(chunk, names)
    # Once the scan has the votes, only the first file's cells are needed.
    needed = slice(None if scanned is None else 1)
    rows = [parse_versions(paths[needed], blocks[needed]) for blocks in chunk]

    def blend(numbers: list[int]) -> list[bool]:
        own = [rows[number] for number in numbers]
        ballot = scanned or ballot_of(own, names, reads_words)
        tree = blender.blend(ballot)
        summary.count_agreement(ballot, tree)
        return write_predictions(
            [versions[0] for versions in own],
            tree.tree_heads,
            tree.tree_labels,
            tree.probs[:, 0].tolist(),
            {name: vote.tree_arcs for name, vote in ballot.votes.items() if options.votes},
            options,
            summary.tally,
        )

    return annotate_within_limit([versions[0] for versions in rows], blend, options, summary.tally)
