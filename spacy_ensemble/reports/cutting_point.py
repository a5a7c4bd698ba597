"""The page that sets monolingual against cross-lingual parsing as a treebank grows."""

from spacy_ensemble.files import PathLike
from spacy_ensemble.reports.page import render_page
from spacy_ensemble.reports.plots import line_chart


def write_cutting_point_page(
    las: dict[str, dict[int, float]], verdict: str, output: PathLike
) -> None:
    series = {
        name: {f"{words:,}": score for words, score in own.items()} for name, own in las.items()
    }
    chart = line_chart(series, "Annotated words", "LAS")
    render_page(
        "cutting_point.html", output, title="How much to annotate", verdict=verdict, chart=chart
    )
