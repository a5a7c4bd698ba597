from pathlib import Path
from typing import Annotated

from typer import Argument

from spacy_ensemble.cli import options as shared
from spacy_ensemble.cli.console import AsJson, OutputFolder, say, show_fit


def distill(
    teacher: Annotated[str, Argument(help="The pipeline to learn from.")],
    treebank: Annotated[list[Path], Argument(help="Training files.")],
    output: OutputFolder,
    dev: shared.Dev = None,
    raw: shared.Raw = None,
    raw_format: shared.RawFormat = "auto",
    preset: shared.Preset = "fast",
    lang: shared.Lang = None,
    epochs: shared.Epochs = None,
    seed: shared.Seed = 0,
    settings: shared.Settings = None,
    gpu_id: shared.GpuId = -1,
    as_json: AsJson = False,
) -> None:
    """Teach one small, fast parser an ensemble's probabilities."""
    from spacy_ensemble.experiments.training import distillation
    from spacy_ensemble.experiments.training.workshop import TrainingOptions

    overrides = shared.config_overrides(settings, epochs, seed)
    options = TrainingOptions(
        preset, lang, overrides, workers=shared.choose_workers(None, None, gpu_id)
    )
    show_fit(
        distillation.distill(teacher, treebank, dev, output, raw, raw_format, options), as_json
    )
    say(f"Load it with spacy.load({str(output)!r})")
