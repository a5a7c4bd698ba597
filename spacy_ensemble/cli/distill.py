from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import spacy_ensemble
from spacy_ensemble.cli import options as shared
from spacy_ensemble.cli.console import AsJson, Force, OutputFolder, arguments, say, show_fit


def distill(
    teacher: Annotated[str, Argument(help="The pipeline to learn from.")],
    treebank: Annotated[list[Path], Argument(help="Training files.")],
    output: OutputFolder,
    dev: shared.Dev = None,
    test: shared.Test = None,
    raw: shared.Raw = None,
    raw_format: shared.RawFormat = "auto",
    labelled: Annotated[
        Path | None, Option(help="Keep and reuse the labelled text here; default: OUTPUT-labelled.")
    ] = None,
    preset: shared.Preset = "fast",
    lang: shared.Lang = None,
    tokenizer: shared.Tokenizer = "auto",
    meta: shared.Meta = None,
    epochs: shared.Epochs = None,
    seed: shared.Seed = None,
    settings: shared.Settings = None,
    jobs: shared.Jobs = None,
    ray: shared.Ray = None,
    gpu_id: shared.GpuId = -1,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Teach one small, fast parser what a slow one knows. A killed run resumes."""
    show_fit(spacy_ensemble.distill(**arguments(locals())), as_json)
    say(f"Load it with spacy.load({str(output)!r})")
