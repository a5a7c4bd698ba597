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
from spacy_ensemble.blending.weightings import Weights
from spacy_ensemble.errors import InputError
from spacy_ensemble.files import PathLike, as_paths
from spacy_ensemble.outputs import claim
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
        self.agreeing.update({name: int(agrees.sum()) for name, agrees in same.items()})
        self.unanimous += int(np.all(list(same.values()), axis=0).sum())

    def figures(self) -> dict[str, dict[str, float]]:
        """How often each member, and all at once, chose the blend's head and label."""
        counts = {**self.agreeing, "all members": self.unanimous}
        words = max(1, self.tally.words)
        return {name: {"agreement": 100 * count / words} for name, count in counts.items()}


def blend_files(
    parses: PathLike | Iterable[PathLike],
    output: PathLike | None = None,
    blender: PathLike | Blender | None = None,
    *,
    weights: Weights | None = None,
    decoder: str | None = None,
    keep_enhanced: bool = False,
    votes: bool = False,
    min_arc_confidence: float = 0.0,
    min_tree_confidence: float = 0.0,
    skip_long: bool = False,
    force: bool = False,
) -> BlendSummary:
    """Combine parsers' CoNLL files into one tree for each sentence; the rest is the first file's.

    `output` is a file, or standard output; `force` replaces one that is not an unedited blend.
    `blender` is the folder or the blender from `fit_files`. Without it, `weights` are "count"
    (equal votes), numbers in a list or by name, or "rules:FILE". `decoder` is "cle", "eisner",
    "attardi" or "rearrange". `keep_enhanced` keeps DEPS and empty nodes, and `votes` writes each
    member's arc to MISC. Heads below `min_arc_confidence` are left open, and sentences below
    `min_tree_confidence` are left out. `skip_long` copies sentences over 2,000 words through.
    """
    if not (paths := as_paths(parses)):
        raise InputError("give at least one parser's file")
    options = OutputOptions(
        keep_enhanced=keep_enhanced,
        votes=votes,
        min_arc_confidence=min_arc_confidence,
        min_tree_confidence=min_tree_confidence,
        skip_long=skip_long,
    )
    chosen = Blender.choose(weights=weights, decoder=decoder, blender=blender)
    names = _names_for(chosen, paths)
    summary = BlendSummary()
    with claim(output, "blend", inputs=paths, force=force) as claimed, claimed.text() as stream:
        for chunk in _chunks(blocks_side_by_side(paths)):
            kept = _blend_chunk(chunk, paths, names, chosen, options, summary)
            stream.write("".join(map(Sentence.to_conllu, kept)))
    return summary


def fit_files(
    gold: PathLike,
    parses: PathLike | Iterable[PathLike],
    weights: str | Sequence[str] | None = None,
    decoder: str | Sequence[str] | None = None,
    *,
    output: PathLike | None = None,
    force: bool = False,
) -> Fit:
    """Learn whom to trust, and a calibrated confidence, from parses of the gold sentences.

    Heads may be open in `gold`. `weights` and `decoder` name one or several to try, in order of
    preference. The result's `blender` is saved in the folder `output`, if that is given; `force`
    replaces a folder that holds anything but an unedited blender.
    """
    paths = as_paths(parses)

    def fit() -> Fit:
        ballot, trees = read_parsebank(gold, paths, partial=True)
        return fit_blender(ballot, trees, as_names(weights), as_names(decoder))

    if output is None:
        return fit()
    with claim(output, "blender", inputs=[gold, *paths], force=force, folder=True) as claimed:
        result = fit()
        with claimed.draft() as draft:
            result.blender.save(draft)
    return result


def as_names(names: str | Sequence[str] | None) -> Sequence[str] | None:
    """An option that may be repeated, as a list."""
    return [names] if isinstance(names, str) else names


def _names_for(blender: Blender, paths: Sequence[PathLike]) -> list[str]:
    names, fitted = member_names(paths), blender.members
    if fitted is None:
        return names
    if blender.calibration is not None and blender.plain != fitted:
        raise InputError(
            "this blender was fitted on components' probabilities, which files do not have; "
            "run `fit` on the files"
        )
    if set(fitted) == set(names) - set(blender.idle):
        return names
    if len(names) == len(blender.offered):
        fitted = blender.offered
    if len(fitted) != len(names) or any(
        name in fitted + blender.idle and name != other
        for name, other in zip(names, fitted, strict=True)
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
    if chunk:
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
        short = [rows[number] for number in numbers]
        ballot = scanned or ballot_of(short, names, reads_words)
        tree = blender.blend(ballot)
        summary.count_agreement(ballot, tree)
        return write_predictions(
            [versions[0] for versions in short],
            tree.tree_heads,
            tree.tree_labels,
            tree.probs[:, 0].tolist(),
            {name: vote.tree_arcs for name, vote in ballot.votes.items() if options.votes},
            options,
            summary.tally,
        )

    return annotate_within_limit([versions[0] for versions in rows], blend, options, summary.tally)
