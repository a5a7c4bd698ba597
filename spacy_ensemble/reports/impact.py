"""The page of `impact`."""

import re
from typing import Any

from spacy_ensemble.outputs import Output
from spacy_ensemble.reports.page import write_page
from spacy_ensemble.reports.plots import bar_chart, line_chart
from spacy_ensemble.reports.tables import Cell, Table, headings

_DISTANCE = "distance from the vector's word (left is negative)"
_ORDINALS = ("first", "second", "third")
_CHILDREN = {"L": "leftmost", "R": "rightmost", "l": "second leftmost", "r": "second rightmost"}
_MEANINGS = {
    "dependent": "the word that the arc leads to",
    "head": "the word that the arc comes from",
    "child": "a word that depends on the dependent",
    "sibling": "another word that depends on the head",
    "grandparent": "the head's own head",
    "elsewhere": "any other word",
    "nothing": "the parser as it is",
}


def write_impact_page(figures: dict[str, Any], output: Output) -> None:
    # A gap at 0 keeps the two sides' lines apart.
    vectors = {
        name: dict(sorted({**curve, 0: None}.items()))
        for name, curve in sorted(figures["vectors"].items())
    }
    overall = {"all": vectors.pop("all", {})}
    by_position = {name: row["impact"] for name, row in figures["scores"].items()}
    write_page(
        "impact.html",
        output,
        title=f"What influences {figures['member']}",
        figures=figures,
        by_distance=line_chart(overall, _DISTANCE, "IMPACT (%)"),
        by_relation=line_chart(vectors, _DISTANCE, "IMPACT (%)"),
        by_position=bar_chart(by_position, "position", "IMPACT (%)"),
        positions=_positions(figures["scores"]),
        ablation=_ablation(figures["ablation"]) if "ablation" in figures else None,
    )


def _positions(scores: dict[str, Any]) -> Table:
    rows = [
        [Cell(name), Cell(_meaning(name)), Cell(row["impact"]), Cell(row["count"])]
        for name, row in scores.items()
    ]
    columns = headings("Position", "Meaning", "IMPACT (%)", "Times present")
    return Table("positions", "IMPACT on the scores", columns, rows)


def _ablation(scores: dict[str, float]) -> Table:
    rows = [
        [Cell(name), Cell(_meaning(name)), Cell(las), Cell(las - scores["nothing"])]
        for name, las in scores.items()
    ]
    columns = headings("Hidden", "Meaning", "LAS", "Change")
    return Table("ablation", "LAS after retraining", columns, rows)


def _meaning(position: str) -> str:
    if near := re.fullmatch(r"(\w+) ±(\d)", position):
        return f"any other word at distance {near[2]} from the {near[1]}"
    if not (parts := re.fullmatch("([sb])([0-2])([LRlr]?)", position)):
        return _MEANINGS.get(position, "")
    place, depth, child = parts.groups()
    if child:
        return f"the {_CHILDREN[child]} dependent of {place}{depth} so far"
    where = "from the stack's top" if place == "s" else "of the buffer"
    return f"the {_ORDINALS[int(depth)]} word {where}"
