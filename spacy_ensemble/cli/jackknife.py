from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from spacy_ensemble.cli import options as shared
from spacy_ensemble.cli.console import AsJson, Force, OutputFolder, arguments, show_figures
from spacy_ensemble.treebank.partitions import Partition


def jackknife(
    treebank: Annotated[Path, Argument(help="CoNLL-U, CoNLL-X or .spacy with gold trees.")],
    output: OutputFolder,
    member: Annotated[
        list[str] | None, Option(help="One of the preset's members; may be repeated.")
    ] = None,
    folds: Annotated[int, Option(min=2)] = 5,
    partition: Partition = "round-robin",
    preset: shared.Preset = "ensemble",
    lang: shared.Lang = None,
    epochs: shared.Epochs = None,
    seed: shared.Seed = None,
    settings: shared.Settings = None,
    jobs: shared.Jobs = None,
    ray: shared.Ray = None,
    gpu_id: shared.GpuId = -1,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Parse a treebank fold by fold with members trained on the rest. A killed run resumes."""
    options = arguments(locals())
    from spacy_ensemble.experiments.training.jackknife import jackknife as run

    show_figures(run(**options), as_json, "member")
