from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from spacy_ensemble.cli import options as shared
from spacy_ensemble.cli.console import AsJson, OutputFolder, say, show_fit


def train(
    treebank: Annotated[list[Path], Argument(help="Training files: CoNLL-U, CoNLL-X or .spacy.")],
    output: OutputFolder,
    dev: shared.Dev = None,
    preset: shared.Preset = "ensemble",
    lang: shared.Lang = None,
    raw: shared.Raw = None,
    raw_format: shared.RawFormat = "auto",
    start_from: Annotated[
        str | None, Option("--from", help="Go on from this trained pipeline.")
    ] = None,
    transformer: Annotated[
        str | None, Option(help="For `accurate` and `fine-tuned`: a Hugging Face name or a folder.")
    ] = None,
    partial: Annotated[bool, Option("--partial", help="Accept trees with open heads (_).")] = False,
    stack_on: Annotated[
        Literal["jackknife", "gold", "self"], Option(help="What stacked members see in training.")
    ] = "jackknife",
    members: Annotated[
        Path | None, Option(help="Keep finished members in this folder, and reuse them.")
    ] = None,
    members_only: Annotated[
        bool, Option("--members-only", help="Write only the members, for a later --members.")
    ] = False,
    epochs: shared.Epochs = None,
    seed: shared.Seed = 0,
    settings: shared.Settings = None,
    jobs: shared.Jobs = None,
    ray: shared.Ray = None,
    gpu_id: shared.GpuId = -1,
    as_json: AsJson = False,
) -> None:
    """Train a pipeline on a treebank. `fast` is distilled; with --raw, others tri-train."""
    from spacy_ensemble.experiments.training import distillation, tri_training
    from spacy_ensemble.experiments.training import workshop as training

    overrides = shared.config_overrides(settings, epochs, seed)
    if transformer and preset == "fine-tuned":
        overrides["components.transformer.model.name"] = transformer
    elif transformer:
        overrides["components.frozen_transformer.model"] = transformer
    workers = shared.choose_workers(jobs, ray, gpu_id)
    options = training.TrainingOptions(
        preset, lang, overrides, partial, start_from, stack_on, members, workers
    )
    if members_only:
        training.train_members(treebank, dev, output, options)
        return
    if preset == "fast" and start_from is None:
        fit = distillation.distill(None, treebank, dev, output, raw, raw_format, options)
    elif raw is not None:
        fit = tri_training.tri_train(treebank, dev, output, raw, raw_format, options)
    else:
        fit = training.train(treebank, dev, output, options)
    show_fit(fit, as_json)
    say(f"Load it with spacy.load({str(output)!r})")
