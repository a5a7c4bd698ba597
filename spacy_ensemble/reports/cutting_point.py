"""The page that sets monolingual against cross-lingual parsing as a treebank grows."""

from spacy_ensemble.outputs import Output
from spacy_ensemble.reports.page import write_page
from spacy_ensemble.reports.plots import line_chart


def write_cutting_point_page(
    las: dict[str, dict[int, float]], verdict: str, output: Output
) -> None:
    series = {
        name: {f"{words:,}": score for words, score in curve.items()} for name, curve in las.items()
    }
    chart = line_chart(series, "Annotated words", "LAS")
    write_page(
        "cutting_point.html", output, title="How much to annotate", verdict=verdict, chart=chart
    )
