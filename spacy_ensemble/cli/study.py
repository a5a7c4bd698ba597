from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from spacy_ensemble.cli import options as shared
from spacy_ensemble.cli.console import AsJson, Force, Output, arguments, show, show_json

Study = Literal[
    "families", "stacking", "blends", "extra-voters", "multi-task", "feature-sets", "schemes"
]


def study(
    name: Study,
    treebank: Annotated[Path, Argument(help="The trees to train on.")],
    test: Annotated[Path, Argument(help="The trees to score on.")],
    output: Output = None,
    seeds: Annotated[int, Option(min=1, help="From six, differences are tested.")] = 6,
    only: Annotated[
        str, Option(help="Run the variants whose name matches this regular expression.")
    ] = "",
    members: Annotated[Path, Option(help="Trained members are kept and reused here.")] = Path(
        "training/studies"
    ),
    epochs: shared.Epochs = None,
    settings: shared.Settings = None,
    jobs: shared.Jobs = None,
    ray: shared.Ray = None,
    gpu_id: shared.GpuId = -1,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Compare parser designs or annotation schemes on a treebank, and write a table."""
    options = arguments(locals())
    from spacy_ensemble.experiments.studies import markdown, run_study

    tables = run_study(**options)
    if as_json:
        show_json(tables)
    elif output is None:
        show(markdown(tables))
