"""The error analysis of one or more parses."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

from markupsafe import Markup

from spacy_ensemble.errors import InputError
from spacy_ensemble.evaluation import breakdown, mistakes
from spacy_ensemble.evaluation.calibration import confidences_of, reliability
from spacy_ensemble.evaluation.comparison import Comparison, compare
from spacy_ensemble.evaluation.correction import correction_curve, review_order
from spacy_ensemble.evaluation.files import Scores, read_systems, score_systems
from spacy_ensemble.files import PathLike, as_paths
from spacy_ensemble.reports.examples import Examples
from spacy_ensemble.reports.looks import Look, looks_of
from spacy_ensemble.reports.page import claim_page, write_page
from spacy_ensemble.reports.plots import bar_chart, line_chart
from spacy_ensemble.reports.report_tables import Figures, format_p_value, report_tables, with_dashes
from spacy_ensemble.treebank import Sentence, read_trees

_SIGNIFICANCE_LEVEL = 0.05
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

    `scores` in the result is what `evaluate` returns, the best first. The files may split the text
    into words and sentences differently from `gold`. `members` adds the parsers whose arcs
    `--votes` recorded. `force` replaces an `output` that was edited or is something else.
    """
    paths = as_paths(predictions)
    if not paths:
        raise InputError("a report needs at least one file of predictions")
    with claim_page(output, "report", inputs=[gold, *paths], force=force) as page:
        trees, systems = read_trees(gold), read_systems(paths, members)
        scores = score_systems(trees, systems)
        scores = dict(sorted(scores.items(), key=lambda row: -row[1]["las"]))
        comparisons = {name: compare(trees, systems[name]) for name in scores}
        figures = _figures(trees, scores, comparisons)
        looks, examples = looks_of(scores), Examples(trees, comparisons)
        tables = report_tables(figures, examples)
        worst = [[row["index"] for row in rows] for rows in figures["worst_sentences"].values()]
        write_page(
            "report.html",
            page,
            title=f"Parsing errors on {Path(gold).name}",
            figures=figures,
            verdict=_verdict(scores),
            swatches={name: look.swatch for name, look in looks.items()},
            charts=_charts(figures, looks),
            tables=tables,
            data=examples.data() | {"worst": worst},
        )
        return figures


def _verdict(scores: Scores) -> str:
    """Who leads, and whether that could be chance. `scores` has the best first."""
    leader, *others = scores
    las = scores[leader]["las"]
    if not others:
        return f"{leader} reaches {las:.2f} LAS."
    second = scores[others[0]]
    if second["las"] == las:
        return f"{leader} and {others[0]} are level at {las:.2f} LAS, so no parser leads."
    close = [name for name in others if scores[name]["p_value"] >= _SIGNIFICANCE_LEVEL]
    p_value = format_p_value(second["p_value"])
    verdict = (
        f"{leader} leads with {las:.2f} LAS, {las - second['las']:.2f} ahead of {others[0]}. "
        f"That gap is {'not ' * (others[0] in close)}significant "
        f"(p {'' if '<' in p_value else '= '}{p_value})."
    )
    if further := [name for name in close if name != others[0]]:
        verdict += f" The lead over {' and '.join(further)} may be chance."
    return verdict


def _figures(
    gold: Sequence[Sentence], scores: Scores, comparisons: Mapping[str, Comparison]
) -> Figures:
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


def _charts(figures: Figures, looks: Mapping[str, Look]) -> dict[str, Markup]:
    def by_group(key: str, measure: str, x_label: str, y_label: str) -> Markup:
        series = {
            name: {with_dashes(group): row[measure] for group, row in groups.items()}
            for name, groups in figures[f"by_{key}"].items()
        }
        return line_chart(series, x_label, f"{y_label} (%)", looks=looks)

    charts = {
        f"sentence_length_{score}": by_group(
            "sentence_length", score, "words in the sentence", score.upper()
        )
        for score in ("uas", "las")
    }
    for key, x_label in _PLOTTED_PROPERTIES.items():
        for measure in ("precision", "recall"):
            charts[f"{key}_{measure}"] = by_group(key, measure, x_label, f"labelled {measure}")
    if len(figures["scores"]) > 1:
        shares = dict(enumerate(figures["overlap"]["right_in"]))
        charts["right_in"] = bar_chart(shares, "parsers that are right", "% of words")
    if figures["calibration"]:
        charts |= _confidence_charts(figures, looks)
    return charts


def _confidence_charts(figures: Figures, looks: Mapping[str, Look]) -> dict[str, Markup]:
    def series(key: str, x: str, y: str) -> dict:
        return {name: {row[x]: row[y] for row in rows} for name, rows in figures[key].items()}

    return {
        "calibration": line_chart(
            series("calibration", "confidence", "accuracy"),
            "confidence",
            "share of right arcs",
            looks=looks,
            baselines={None: {0.0: 0.0, 1.0: 1.0}},
            baseline_name="perfect calibration",
        ),
        "correction": line_chart(
            series("correction_curve", "percent_checked", "las"),
            "% of arcs checked and corrected",
            "LAS (%)",
            looks=looks,
            baselines=series("correction_curve", "percent_checked", "random_las"),
            baseline_name="in random order",
        ),
    }
