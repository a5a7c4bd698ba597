import re
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from spacy_ensemble.cli import options as shared
from spacy_ensemble.cli.console import AsJson, Output, show_json, table
from spacy_ensemble.errors import InputError
from spacy_ensemble.files import refuse_overwrite, write_text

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
    as_json: AsJson = False,
) -> None:
    """Compare parser designs or annotation schemes on a treebank, and write a table."""
    from spacy_ensemble.experiments.studies import designs, running, schemes
    from spacy_ensemble.pipeline.docs.docbins import read_treebank
    from spacy_ensemble.schemes import SCHEME_NAMES

    refuse_overwrite(output, [treebank, test])
    variants = {} if name == "schemes" else designs.STUDIES[name]()
    try:
        chosen = [title for title in variants or SCHEME_NAMES if re.search(only, title)]
    except re.error as error:
        raise InputError(f"--only {only}: {error}") from None
    if not chosen:
        raise InputError(f"--only {only} matches none of: {'; '.join(variants or SCHEME_NAMES)}")
    overrides = shared.config_overrides(settings, epochs, 0)
    workers = shared.choose_workers(jobs, ray, gpu_id)
    setup = running.Setup(
        read_treebank(treebank), read_treebank(test), members, seeds, overrides, workers
    )
    if variants:
        runs = running.run_variants({title: variants[title] for title in chosen}, setup)
        tables = {str(name): dict(running.summarise(variants, runs))}
    else:
        tables = schemes.compare_schemes(chosen, setup)
    if as_json:
        show_json(tables)
    if output or not as_json:
        with write_text(output) as stream:
            print("\n\n".join(table(rows, title) for title, rows in tables.items()), file=stream)
