"""The tables of the error analysis, whose counts lead to example sentences."""

from collections.abc import Iterator, Mapping
from typing import Any

from spacy_ensemble.evaluation import mistakes
from spacy_ensemble.evaluation.comparison import Comparison
from spacy_ensemble.evaluation.significance import SMALLEST_P_VALUE
from spacy_ensemble.reports.examples import Examples
from spacy_ensemble.reports.tables import Cell, Heading, Table, headings

Figures = dict[str, Any]

_SCORES = {
    "uas": "UAS",
    "las": "LAS",
    "full_las": "Full LAS",
    "label_accuracy": "Label accuracy",
    "words": "Words",
    "sentences": "Sentences",
}
_PRECISION_AND_RECALL = {"precision": "P", "recall": "R"}


def format_p_value(value: float) -> str:
    """The test has only so many rounds, so its smallest result is a bound."""
    return f"{'< ' if value <= SMALLEST_P_VALUE else ''}{value:.4f}"


def report_tables(figures: Figures, examples: Examples) -> dict[str, Table]:
    tables = [
        _scores(figures["scores"]),
        _breakdown(figures, "sentence_length", "Sentence length", {"uas": "UAS", "las": "LAS"}),
        _breakdown(figures, "arc_length", "Arc length", _PRECISION_AND_RECALL),
        _breakdown(figures, "head_position", "Head position", _PRECISION_AND_RECALL),
        _breakdown(figures, "depth", "Depth", _PRECISION_AND_RECALL),
        _breakdown(figures, "projectivity", "Projectivity", _PRECISION_AND_RECALL),
        *_labels(figures["by_label"], examples),
        _overlap(figures["overlap"]["shared"]),
        _worst(figures["worst_sentences"], examples),
    ]
    for name, comparison in examples.comparisons.items():
        tables += _confusions(figures, name, comparison, examples)
    for name in figures["calibration"]:
        tables += _confidence(figures, name)
    return {table.name: table for table in tables}


def _scores(scores: Mapping[str, Mapping[str, float]]) -> Table:
    def p_value(value: float | None) -> Cell:
        return Cell(value, shown="best" if value is None else format_p_value(value))

    rows = [
        [Cell(name), *(Cell(row[key]) for key in _SCORES), p_value(row.get("p_value"))]
        for name, row in scores.items()
    ]
    return Table("score-table", "Scores (%)", headings("Parser", *_SCORES.values(), "p"), rows)


def _breakdown(figures: Figures, key: str, title: str, measures: Mapping[str, str]) -> Table:
    parsers = figures[f"by_{key}"]
    rows = [
        [
            Cell(with_dashes(group)),
            Cell(row["gold"]),
            *(Cell(groups[group][key], 1) for groups in parsers.values() for key in measures),
        ]
        for group, row in next(iter(parsers.values())).items()
    ]
    columns = [Heading(measure, name) for name in parsers for measure in measures.values()]
    return Table(f"by-{key}", f"By {title.lower()} (%)", headings(title, "Gold") + columns, rows)


def with_dashes(group: str) -> str:
    """`5–6` and `−2`, as print has them. A spreadsheet would read `5-6` as a date."""
    if group[0].isdigit():
        return group.replace("-", "–")
    return group if group[0].isalpha() else group.replace("-", "−")


def _labels(parsers: Mapping[str, Any], examples: Examples) -> list[Table]:
    leader = next(iter(parsers))
    words = {name: mistakes.words_by_label(c) for name, c in examples.comparisons.items()}
    summary, details = [], []
    for label, first in parsers[leader].items():
        # A label that gold lacks leads to the first parser that gives it.
        giver = next((name for name in parsers if words[name]["spurious"][label]), leader)
        name, kind = (leader, "gold") if first["gold"] else (giver, "spurious")
        link = examples.of_words(name, f"{label}, errors first", words[name][kind][label])
        summary.append([Cell(label, examples=link), Cell(first["gold"])])
        details.append([Cell(label, examples=link)])
        for name, groups in parsers.items():
            row = groups[label]
            missed, spurious = (
                Cell(row[kind], examples=examples.of_words(name, title, words[name][kind][label]))
                for kind, title in [
                    ("missed", f"Gold {label} arcs that {name} misses"),
                    ("spurious", f"Wrong {label} arcs of {name}"),
                ]
            )
            summary[-1] += [Cell(row["f1"], 1), missed]
            details[-1] += [Cell(row["precision"], 1), Cell(row["recall"], 1), spurious]

    def columns(*titles: str) -> list[Heading]:
        return [Heading(title, name) for name in parsers for title in titles]

    return [
        Table(
            "by-label",
            "F1 (%) and errors by label",
            headings("Label", "Gold") + columns("F1", "Errors"),
            summary,
        ),
        Table(
            "by-label-precision",
            "Precision and recall (%) by label",
            headings("Label") + columns("P", "R", "Spurious"),
            details,
        ),
    ]


def _confusions(
    figures: Figures, name: str, comparison: Comparison, examples: Examples
) -> Iterator[Table]:
    kinds = [
        (
            "label",
            mistakes.words_by_label_confusion(comparison),
            {"gold": "Gold", "predicted": "Predicted"},
            "{} parsed as {}",
        ),
        (
            "head",
            mistakes.words_by_head_confusion(comparison),
            {"label": "Gold label", "gold_head": "Gold head", "predicted_head": "Predicted head"},
            "{0} attached to {2} where gold has {1}",
        ),
    ]
    for kind, words, titles, description in kinds:
        rows = []
        for row in figures[f"{kind}_confusions"][name]:
            confusion = tuple(row[key] for key in titles)
            link = examples.of_words(
                name, f"{name}: {description.format(*confusion)}", words[confusion]
            )
            rows.append([*map(Cell, confusion), Cell(row["count"], examples=link)])
        columns = headings(*titles.values(), "Words")
        yield Table(f"{kind}-confusions-{name}", f"Wrong {kind}s", columns, rows)


def _overlap(shared: Mapping[str, Mapping[str, float | None]]) -> Table:
    rows = [
        [Cell(name), *(Cell(None if other == name else row[other], 1) for other in shared)]
        for name, row in shared.items()
    ]
    columns = headings("Parser") + [Heading("", name) for name in shared]
    return Table(
        "shared-errors", "Share of the row's errors where the column errs too (%)", columns, rows
    )


def _worst(worst: Mapping[str, Any], examples: Examples) -> Table:
    errors = {
        name: comparison.count_per_sentence(~comparison.matches.labelled).tolist()
        for name, comparison in examples.comparisons.items()
    }
    sentences = {row["index"]: row for rows in worst.values() for row in rows}
    rows = [
        [
            Cell(row["sent_id"] or f"Sentence {index + 1}"),
            Cell(row["words"]),
            *(Cell(errors[n][index], examples=examples.of_sentence(n, index)) for n in errors),
        ]
        for index, row in sentences.items()
    ]
    columns = headings("Sentence", "Words") + [Heading("Errors", name) for name in errors]
    return Table("worst-sentences", "Every parser's worst sentences", columns, rows)


def _confidence(figures: Figures, name: str) -> Iterator[Table]:
    calibration = {"confidence": "Confidence", "accuracy": "Right", "arcs": "Arcs"}
    correction = {
        "percent_checked": "% checked",
        "arcs_checked": "Checked",
        "arcs_corrected": "Corrected",
        "las": "LAS",
        "random_las": "LAS, random order",
    }
    for key, caption, titles in [
        ("calibration", "Calibration", calibration),
        ("correction_curve", "Correction", correction),
    ]:
        rows = [[Cell(row[column]) for column in titles] for row in figures[key][name]]
        yield Table(f"{key}-{name}", caption, headings(*titles.values()), rows)
