from typing import Annotated

from typer import Option

from spacy_ensemble.cli.console import AsJson, Gold, Parses, show, show_json, table
from spacy_ensemble.cli.options import Jobs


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
    from spacy_ensemble.experiments.search import Combination, search_files
    from spacy_ensemble.experiments.workers import Workers

    result = search_files(gold, parses, weights, decoder, Workers(jobs))
    # Each subset is listed once, at its best or at its worst.
    lists = {}
    for title, ranking in (("best", result.ranking), ("worst", result.ranking[::-1])):
        first_of: dict[tuple[str, ...], Combination] = {}
        for found in ranking:
            first_of.setdefault(found.members, found)
        lists[title] = [
            {key: value for key, value in vars(found).items() if key != "right_by_fold"}
            for found in list(first_of.values())[:top]
        ]
    if as_json:
        show_json(
            {
                **lists,
                "held_out_las": result.held_out_las,
                "subsets": result.subsets,
                "method": result.method,
            }
        )
        return
    for title, rows in lists.items():
        show(table({" ".join(row.pop("members")): row for row in rows}, title) + "\n")
    show(
        f"{result.subsets:,} subsets ({result.method}). The best LAS, {result.ranking[0].las:.2f}, "
        f"is optimistic; on held-out sentences expect {result.held_out_las:.2f}."
    )
