from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from spacy_ensemble.cli.console import AsJson, Force, Gold, OutputPage, say, show_json
from spacy_ensemble.cli.options import Jobs


def impact(
    model: Annotated[str, Argument(help="A trained pipeline.")],
    gold: Gold,
    output: OutputPage,
    member: Annotated[str | None, Option(help="Default: the first parser.")] = None,
    sentences: Annotated[int, Option(min=1, help="How many of GOLD's sentences to use.")] = 200,
    ablate: Annotated[
        Path | None, Option(help="Retrain on this treebank with positions hidden.")
    ] = None,
    hide: Annotated[
        list[str] | None, Option(help="A position such as s0L; may be repeated.")
    ] = None,
    trees: Annotated[int, Option(min=2, help="How many trees to retrain on.")] = 200,
    epochs: Annotated[int, Option(min=1, help="For retraining.")] = 10,
    jobs: Jobs = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Show which words influence a member's vectors and decisions."""
    from spacy_ensemble.experiments.impact import write_impact

    figures = write_impact(
        model,
        gold,
        output,
        member=member,
        sentences=sentences,
        ablate=ablate,
        hide=hide,
        trees=trees,
        epochs=epochs,
        jobs=jobs,
        force=force,
    )
    if as_json:
        show_json(figures)
    say(f"Wrote {output}")
