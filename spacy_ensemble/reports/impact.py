"""The page of `impact`."""

from typing import Any

from spacy_ensemble.outputs import Output
from spacy_ensemble.reports.page import write_page
from spacy_ensemble.reports.plots import bar_chart, line_chart

_MOST_POSITIONS = 15


def write_impact_page(figures: dict[str, Any], output: Output) -> None:
    # A gap at 0 keeps the two sides' lines apart.
    vectors = {
        name: dict(sorted({**curve, 0: None}.items())) for name, curve in figures["vectors"].items()
    }
    overall = {"all": vectors.pop("all", {})}
    top = list(figures["scores"].items())[:_MOST_POSITIONS]
    distance = "Distance from the vector's own word"
    write_page(
        "impact.html",
        output,
        title=f"What influences {figures['member']}",
        figures=figures,
        by_distance=line_chart(overall, distance, "IMPACT (%)"),
        by_relation=line_chart(vectors, distance, "IMPACT (%)"),
        by_position=bar_chart(
            {"impact": {name: row["impact"] for name, row in top}}, "Position", "IMPACT (%)"
        ),
    )
