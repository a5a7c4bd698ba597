"""The trees that a pipeline learns from and is scored on."""

import logging
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from spacy_ensemble.errors import InputError
from spacy_ensemble.experiments.credits import Credit, treebank_credit
from spacy_ensemble.experiments.training.options import TrainingOptions
from spacy_ensemble.experiments.training.presets import ANY_LANGUAGE, language_of
from spacy_ensemble.pipeline.docs.docbins import read_treebank
from spacy_ensemble.treebank import NO_HEAD, Column, Sentence, Source
from spacy_ensemble.treebank.checked import checked
from spacy_ensemble.treebank.partitions import hold_out
from spacy_ensemble.treebank.sentence import BLANK

logger = logging.getLogger(__name__)

_FEWEST_HELD_OUT = 20  # in a treebank too small for that, every tree is needed for learning
FEWEST_TO_REFIT = 200  # fewer would give a worse blender than the one that a pipeline has


@dataclass(frozen=True)
class Corpus:
    train: list[Sentence]
    dev: list[Sentence]
    lang: str
    credits: list[Credit] = field(default_factory=list)
    dev_name: str = ""
    test: list[Sentence] = field(default_factory=list)
    test_name: str = ""

    @classmethod
    def read(
        cls, train: Source, dev: Source | None, test: Source | None, options: TrainingOptions
    ) -> "Corpus":
        parts = _parts(train)
        sentences = read_training_trees(train, options.partial)
        paths = paths_in(train)
        if dev is not None:
            held_out, dev_name = _read_all(dev), _name(dev, "the dev trees")
        else:
            sentences, held_out = _hold_out(sentences, options.start_from is not None)
            dev_name = "sentences held out of the training trees"
        credits = [treebank_credit(path) for path in paths]
        credits += [Credit("Trees given in memory")] * (len(paths) < len(parts))
        return cls(
            train=sentences,
            dev=held_out,
            lang=language_of(paths[0]) if paths else ANY_LANGUAGE,
            credits=list(dict.fromkeys(credits)),
            dev_name=dev_name,
            test=[] if test is None else _read_all(test),
            test_name=_name(test, "the test trees"),
        )


def read_training_trees(source: Source, partial: bool) -> list[Sentence]:
    sentences = []
    for part in _parts(source):
        trees = read_treebank(part, partial=partial)
        if all(form == BLANK for tree in trees for form in tree.forms):
            raise InputError(
                f"{trees[0].path}: every word is {BLANK}. Some treebanks leave their text out for "
                "licence reasons; their README says how to add it"
            )
        sentences += _checked_arcs(trees) if partial else trees
    if not any(head > 0 for sentence in sentences for head in sentence.heads):
        raise InputError("no training word depends on another, so there is no arc to learn")
    return sentences


def paths_in(*sources: Any) -> list[Path]:
    parts = (part for source in sources if source is not None for part in _parts(source))
    return [Path(part) for part in parts if isinstance(part, str | os.PathLike)]


def _parts(source: Any) -> list[Any]:
    """Each file, or else all the sentences as one part."""
    is_files = isinstance(source, list | tuple) and any(
        isinstance(item, str | os.PathLike) for item in source
    )
    return list(source) if is_files else [source]


def _read_all(source: Source) -> list[Sentence]:
    return [sentence for part in _parts(source) for sentence in read_treebank(part)]


def _name(source: Source | None, otherwise: str) -> str:
    return ", ".join(path.name for path in paths_in(source)) or otherwise


def _checked_arcs(trees: list[Sentence]) -> list[Sentence]:
    """In a file from `review`, the other arcs are only the parser's guesses."""
    marks = [checked(tree, Column.HEAD) for tree in trees]
    if not any(map(any, marks)):
        return trees
    logger.info("%s: learning from its %d checked arcs", trees[0].path, sum(map(sum, marks)))
    kept = []
    for tree, is_checked in zip(trees, marks, strict=True):
        if any(is_checked):
            arcs = zip(tree.heads, tree.labels, is_checked, strict=True)
            known = [(head, label) if keep else (NO_HEAD, BLANK) for head, label, keep in arcs]
            kept.append(tree.copy())
            kept[-1].set_tree(*zip(*known, strict=True))
    return kept


def _hold_out(sentences: list[Sentence], adapting: bool) -> tuple[list[Sentence], list[Sentence]]:
    rest, held_out = hold_out(sentences)
    if len(held_out) >= (FEWEST_TO_REFIT if adapting else _FEWEST_HELD_OUT):
        logger.info("No dev file: holding out %d sentences to fit the blender", len(held_out))
        return rest, held_out
    if not adapting:
        logger.info("Too few trees to hold any out: equal votes, and uncalibrated confidence")
    return sentences, []
