"""A parsebank: every member's parse of every sentence, from models that never saw it."""

import statistics
from collections.abc import Sequence
from pathlib import Path

from spacy_ensemble.errors import InputError
from spacy_ensemble.evaluation.attachment import score_sentences
from spacy_ensemble.experiments.training.presets import MEMBERS, PARSERS, components_of, language_of
from spacy_ensemble.experiments.training.workshop import TrainingOptions, Workshop, working_folder
from spacy_ensemble.files import PathLike, replacing, write_json
from spacy_ensemble.pipeline.docs.docbins import read_treebank
from spacy_ensemble.treebank import Sentence, write_sentences
from spacy_ensemble.treebank.partitions import Partition, assign_folds

SCORES_FILE = "scores.json"


def jackknife(
    treebank: PathLike,
    output: PathLike,
    members: Sequence[str] | None = None,
    folds: int = 5,
    partition: Partition = "round-robin",
    options: TrainingOptions | None = None,
) -> dict[str, dict[str, float]]:
    """Write `PARSER.conllu` and `tags/SUPERTAGGER.conllu`, and return the folds' mean scores."""
    options = options or TrainingOptions()
    with working_folder(output, [treebank], options) as folder:
        gold = read_treebank(treebank, partial=options.partial)
        assignment = assign_folds(
            len(gold), folds, partition, options.overrides.get("training.seed", 0)
        )
        workshop = Workshop(options.lang or language_of(treebank), options, folder)
        config = workshop.trainer.config
        known = components_of(config, MEMBERS)
        if unknown := set(members or ()) - set(known):
            raise InputError(
                f"{options.preset} has no member {min(unknown)!r}; choose from {', '.join(known)}"
            )
        parses = workshop.trainer.jackknife(workshop.prepare(gold), members or known, assignment)
        scores = {}
        with replacing(output) as draft:
            for name, sentences in parses.items():
                is_parser = name in components_of(config, PARSERS)
                write_sentences(
                    sentences, Path(draft, "" if is_parser else "tags", f"{name}.conllu")
                )
                scores[name] = _mean_scores(
                    gold, sentences, assignment, ("uas", "las") * is_parser + ("upos",)
                )
            write_json(scores, draft / SCORES_FILE)
    return scores


def _mean_scores(
    gold: list[Sentence], parses: list[Sentence], assignment: list[int], keys: Sequence[str]
) -> dict[str, float]:
    def part(sentences: list[Sentence], fold: int) -> list[Sentence]:
        return [
            sentence for sentence, own in zip(sentences, assignment, strict=True) if own == fold
        ]

    by_fold = [score_sentences(part(gold, fold), part(parses, fold))[0] for fold in set(assignment)]
    scores: dict[str, float] = {}
    for key in keys:
        values = [own[key] for own in by_fold]
        scores |= {key: statistics.mean(values), f"{key}_deviation": statistics.stdev(values)}
    return scores
