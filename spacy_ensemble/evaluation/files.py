"""Scores parses against gold trees."""

from collections.abc import Mapping, Sequence

from spacy_ensemble.errors import InputError
from spacy_ensemble.evaluation.attachment import score_sentences
from spacy_ensemble.evaluation.calibration import (
    calibration_error,
    confidences_of,
    errors_among_least_confident,
)
from spacy_ensemble.evaluation.significance import paired_p_value
from spacy_ensemble.treebank import Sentence, Source, read_source, read_trees
from spacy_ensemble.treebank.annotations import member_parses
from spacy_ensemble.treebank.conll import no_sentences
from spacy_ensemble.treebank.parsebank import named_sources

Scores = dict[str, dict[str, float]]


def evaluate(
    gold: Source, predictions: Source | Mapping[str, Source], members: bool = False
) -> Scores:
    """Score parses as the CoNLL 2018 scorer does, and return each parser's figures by its name.

    `gold` is a path, a list of paths, or `conllu`'s TokenLists. `predictions` is one parser's
    path or TokenLists, a list with one of those for each parser, or a dict of them by name.
    `members` adds the members' parses that `votes` recorded in each file.

    The figures are percentages such as `uas` and `las`; `score_systems` names the others.
    """
    return score_systems(read_trees(gold), read_systems(predictions, members))


def read_systems(
    parses: Source | Mapping[str, Source], with_members: bool
) -> dict[str, list[Sentence]]:
    """`with_members` adds the parses that `--votes` recorded in each file."""
    if not (sources := named_sources(parses)):
        raise InputError("there is no parse to score")
    systems: dict[str, list[Sentence]] = {}
    for name, source in sources.items():
        if not (sentences := list(read_source(source))):
            raise no_sentences(source)
        if with_members:
            prefix = f"{name}: " if len(sources) > 1 else ""
            systems |= {prefix + m: parse for m, parse in member_parses(sentences).items()}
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
