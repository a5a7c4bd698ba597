from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import spacy_ensemble
from spacy_ensemble.cli import options as shared
from spacy_ensemble.cli.console import AsJson, Force, OutputFolder, arguments, say, show_fit


def train(
    treebank: Annotated[list[Path], Argument(help="Training files: CoNLL-U, CoNLL-X or .spacy.")],
    output: OutputFolder,
    dev: shared.Dev = None,
    test: shared.Test = None,
    preset: shared.Preset = "ensemble",
    lang: shared.Lang = None,
    raw: shared.Raw = None,
    raw_format: shared.RawFormat = "auto",
    start_from: Annotated[
        str | None, Option("--from", help="Go on from this trained pipeline.")
    ] = None,
    transformer: Annotated[
        str | None, Option(help="A Hugging Face name or a folder, in place of the preset's.")
    ] = None,
    tokenizer: shared.Tokenizer = "auto",
    partial: Annotated[
        bool,
        Option("--partial", help="Accept open heads (_); from `review`, take the checked arcs."),
    ] = False,
    stack_on: Annotated[
        Literal["jackknife", "gold", "self"], Option(help="What stacked members see in training.")
    ] = "jackknife",
    members: Annotated[
        Path | None, Option(help="Keep finished members in this folder, and reuse them.")
    ] = None,
    members_only: Annotated[
        bool, Option("--members-only", help="Write only the members, for a later --members.")
    ] = False,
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
    """Train a pipeline on a treebank. `fast` is distilled; with --raw, others tri-train."""
    fit = spacy_ensemble.train(**arguments(locals()))
    if members_only:
        return
    show_fit(fit, as_json)
    say(f"Load it with spacy.load({str(output)!r})")
