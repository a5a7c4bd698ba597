"""Scores parsers' files against a gold file."""

from collections.abc import Sequence

from spacy_ensemble.evaluation.attachment import score_sentences
from spacy_ensemble.evaluation.calibration import (
    calibration_error,
    confidences_of,
    errors_among_least_confident,
)
from spacy_ensemble.evaluation.significance import paired_p_value
from spacy_ensemble.files import PathLike
from spacy_ensemble.treebank import Sentence, read_sentences, read_trees
from spacy_ensemble.treebank.annotations import member_parses
from spacy_ensemble.treebank.parsebank import member_names

Scores = dict[str, dict[str, float]]


def evaluate(gold: PathLike, predictions: Sequence[PathLike], with_members: bool = False) -> Scores:
    """Each file's scores by its name; see `score_systems`."""
    return score_systems(read_trees(gold), read_systems(predictions, with_members))


def read_systems(paths: Sequence[PathLike], with_members: bool) -> dict[str, list[Sentence]]:
    """`with_members` adds the parses that `--votes` recorded in each file."""
    systems: dict[str, list[Sentence]] = {}
    for name, path in zip(member_names(paths), paths, strict=True):
        sentences = list(read_sentences(path))
        if with_members:
            prefix = f"{name}: " if len(paths) > 1 else ""
            systems |= {prefix + member: own for member, own in member_parses(sentences).items()}
        systems[name] = sentences
    return systems


def score_systems(gold: Sequence[Sentence], systems: dict[str, list[Sentence]]) -> Scores:
    """The official scores of each system.

    All but the best also get `p_value`, for their LAS against the best one's. Those with
    confidences on the gold words get `calibration_error` and `errors_in_least_confident_fifth`.
    """
    results = {name: score_sentences(gold, system) for name, system in systems.items()}
    best = max(results, key=lambda name: results[name][0]["las"])
    lengths = [len(sentence) for sentence in gold]
    for name, (scores, matches) in results.items():
        if name != best:
            scores["p_value"] = paired_p_value(matches.labelled, results[best][1].labelled, lengths)
        if scores["words"] == 100 and (confidence := confidences_of(systems[name])) is not None:
            right = matches.fully_labelled
            scores["calibration_error"] = calibration_error(confidence, right)
            scores["errors_in_least_confident_fifth"] = errors_among_least_confident(
                confidence, right
            )
    return {name: scores for name, (scores, _) in results.items()}
