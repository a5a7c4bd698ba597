from typing import Annotated

from typer import Option

from spacy_ensemble.cli.console import AsJson, Gold, Parses, arguments, show, show_json
from spacy_ensemble.cli.options import Jobs
from spacy_ensemble.tables import table


def search(
    gold: Gold,
    parses: Parses,
    weights: Annotated[
        list[str] | None, Option(help="count, sum or average; may be repeated.")
    ] = None,
    decoder: Annotated[list[str] | None, Option(help="A decoder to try; may be repeated.")] = None,
    top: Annotated[int, Option(min=1, help="How many of the best and of the worst to list.")] = 5,
    jobs: Jobs = None,
    as_json: AsJson = False,
) -> None:
    """Find the subset of parsers, the weighting and the decoder that blend best."""
    options = arguments(locals())
    from spacy_ensemble.experiments.search import search_files

    result = search_files(**options)
    figures = result.figures()
    if as_json:
        show_json(figures)
        return
    for title in ("best", "worst"):
        show(table({" ".join(row.pop("members")): row for row in figures[title]}, title) + "\n")
    show(
        f"{result.subsets:,} subsets ({result.method}). The best LAS, {result.ranking[0].las:.2f}, "
        f"is optimistic; on held-out sentences expect {result.held_out_las:.2f}."
    )
