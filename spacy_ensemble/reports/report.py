"""The error analysis of one or more parses."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from markupsafe import Markup

from spacy_ensemble.errors import InputError
from spacy_ensemble.evaluation import breakdown, mistakes
from spacy_ensemble.evaluation.calibration import confidences_of, reliability
from spacy_ensemble.evaluation.comparison import Comparison, compare
from spacy_ensemble.evaluation.correction import correction_curve, review_order
from spacy_ensemble.evaluation.files import read_systems, score_systems
from spacy_ensemble.files import PathLike, as_paths
from spacy_ensemble.outputs import Output
from spacy_ensemble.reports.drawing import drawable
from spacy_ensemble.reports.page import claim_page, write_page
from spacy_ensemble.reports.plots import bar_chart, line_chart
from spacy_ensemble.treebank import Sentence, read_trees

Figures = dict[str, Any]

_PLOTTED_PROPERTIES = {
    "arc_length": "arc length in words",
    "head_position": "position of the head, from its dependent",
    "depth": "arcs from ROOT",
}


def write_report(
    gold: PathLike,
    predictions: PathLike | Iterable[PathLike],
    output: PathLike,
    members: bool = False,
    *,
    force: bool = False,
) -> Figures:
    """Write an HTML page that analyses each file's errors, and return the figures on it.

    `scores` in the result is what `evaluate` returns. The files may split the text into words
    and sentences differently from `gold`.
    """
    paths = as_paths(predictions)
    if not paths:
        raise InputError("a report needs at least one file of predictions")
    with claim_page(output, "report", inputs=[gold, *paths], force=force) as page:
        return _write(gold, paths, members, page)


def _write(gold: PathLike, paths: list[PathLike], members: bool, output: Output) -> Figures:
    trees = read_trees(gold)
    comparisons = {
        name: compare(trees, sentences) for name, sentences in read_systems(paths, members).items()
    }
    figures = _figures(trees, comparisons)
    write_page(
        "report.html",
        output,
        title=f"Parsing errors on {Path(gold).name}",
        figures=figures,
        charts=_charts(figures),
        drawings={
            name: [_gold_and_predicted(comparisons[name], row["index"]) for row in rows]
            for name, rows in figures["worst_sentences"].items()
        },
    )
    return figures


def _figures(gold: Sequence[Sentence], comparisons: Mapping[str, Comparison]) -> Figures:
    scores = score_systems(gold, {name: list(c.predicted) for name, c in comparisons.items()})
    figures: Figures = {
        "sentences": len(gold),
        "words": sum(map(len, gold)),
        "scores": scores,
        "by_sentence_length": breakdown.by_sentence_length(gold, comparisons),
    }
    for arc_property in breakdown.ARC_PROPERTIES:
        figures[f"by_{arc_property}"] = breakdown.by_arc_property(gold, comparisons, arc_property)
    for key, analyse in (
        ("label_confusions", mistakes.label_confusions),
        ("head_confusions", mistakes.head_confusions),
        ("worst_sentences", mistakes.worst_sentences),
    ):
        figures[key] = {name: analyse(comparison) for name, comparison in comparisons.items()}
    figures["overlap"] = mistakes.error_overlap({n: c.matches for n, c in comparisons.items()})
    figures["calibration"], figures["correction_curve"] = {}, {}
    for name, comparison in comparisons.items():
        confidence = confidences_of(comparison.predicted)
        if confidence is not None and scores[name]["words"] == 100:
            bins = reliability(confidence, comparison.matches.fully_labelled)
            figures["calibration"][name] = list(map(asdict, bins))
            figures["correction_curve"][name] = correction_curve(
                review_order(comparison.predicted), comparison.matches.labelled
            )
    return figures


def _charts(figures: Figures) -> dict[str, Markup]:
    def by_group(key: str, measure: str, x_label: str, y_label: str) -> Markup:
        series = {
            name: {group: row[measure] for group, row in groups.items()}
            for name, groups in figures[f"by_{key}"].items()
        }
        return line_chart(series, x_label, y_label)

    charts = {
        f"sentence_length_{score}": by_group("sentence_length", score, "words", score.upper())
        for score in ("uas", "las")
    }
    for key, x_label in _PLOTTED_PROPERTIES.items():
        for measure in ("precision", "recall"):
            charts[f"{key}_{measure}"] = by_group(key, measure, x_label, f"labelled {measure}")
    if len(figures["scores"]) > 1:
        shares = {"words": dict(enumerate(figures["overlap"]["right_in"]))}
        charts["right_in"] = bar_chart(shares, "parsers that are right", "% of words")
    if figures["calibration"]:
        charts |= _confidence_charts(figures)
    return charts


def _confidence_charts(figures: Figures) -> dict[str, Markup]:
    def points(rows: list[dict[str, float]], x: str, y: str) -> dict[float, float]:
        return {row[x]: row[y] for row in rows}

    bins = {n: points(rows, "confidence", "accuracy") for n, rows in figures["calibration"].items()}
    diagonal = {"perfect calibration": {0.0: 0.0, 1.0: 1.0}}
    curves = figures["correction_curve"].items()
    ordered = {f"{n}, review order": points(rows, "percent_checked", "las") for n, rows in curves}
    shuffled = {
        f"{n}, random order": points(rows, "percent_checked", "random_las") for n, rows in curves
    }
    return {
        "calibration": line_chart(
            bins | diagonal, "confidence", "share of right arcs", baselines=diagonal
        ),
        "correction": line_chart(
            ordered | shuffled, "% of arcs checked and corrected", "LAS", baselines=shuffled
        ),
    }


def _gold_and_predicted(comparison: Comparison, index: int) -> dict[str, Any]:
    start = sum(map(len, comparison.gold[:index]))
    words = slice(start, start + len(comparison.gold[index]))
    return drawable(comparison.gold[index]) | {
        "predicted": {"heads": comparison.heads[index], "labels": comparison.labels[index]},
        "rightHead": comparison.matches.head[words].tolist(),
        "rightLabel": comparison.matches.label[words].tolist(),
    }
