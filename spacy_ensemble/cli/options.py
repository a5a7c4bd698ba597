"""Options that several commands have."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from spacy_ensemble.errors import InputError

if TYPE_CHECKING:
    from spacy_ensemble.experiments.workers import Workers

Jobs = Annotated[
    int | None,
    Option("--jobs", "-j", min=1, help="Processes; default: one a core, or one on a GPU."),
]
Ray = Annotated[str | None, Option("--ray", help="Run on the Ray cluster at this address.")]
GpuId = Annotated[int, Option(help="Use this GPU; -1 is the CPU.")]

Dev = Annotated[
    Path | None, Option(help="Gold trees to fit the blender on; default: part of TRAIN.")
]
Preset = Annotated[str, Option(help="ensemble, accurate, fast, teacher, or a config file.")]
Lang = Annotated[str | None, Option(help="spaCy's language code; default: from the file name.")]
Epochs = Annotated[
    int | None, Option(min=1, help="Passes over the data, in place of the preset's.")
]
Seed = Annotated[
    int | None, Option(help="The same seed gives the same result; default: the config's.")
]
Settings = Annotated[
    list[str] | None, Option("--set", help="Change the config: SECTION.KEY=VALUE.")
]
Raw = Annotated[
    list[Path] | None, Option(help="Unannotated text to learn from as well; may be repeated.")
]
Test = Annotated[Path | None, Option(help="Gold trees that are only scored, for the model card.")]
Tokenizer = Annotated[
    Literal["auto", "learned", "spacy"], Option(help="auto keeps the better of the two.")
]
RawFormat = Annotated[
    Literal["auto", "conll", "text", "lines", "tokens", "documents", "jsonl"],
    Option(help="As `parse --format`."),
]

Sources = Annotated[
    list[Path], Option("--source", help="Treebank folders, or folders that hold them.")
]
SourceCache = Annotated[
    Path | None, Option(help="Where trained sources are kept; default: ~/.cache.")
]

KeepEnhanced = Annotated[bool, Option("--keep-enhanced", help="Keep DEPS and empty nodes.")]
Votes = Annotated[bool, Option("--votes", help="Write each member's arc to MISC, for `review`.")]
MinArcConfidence = Annotated[float, Option(min=0, max=1, help="Leave less sure heads open (_).")]
MinTreeConfidence = Annotated[float, Option(min=0, max=1, help="Leave less sure sentences out.")]
SkipLong = Annotated[bool, Option("--skip-long", help="Copy sentences over 2,000 words unparsed.")]


def choose_workers(jobs: int | None, ray: str | None, gpu_id: int = -1) -> "Workers":
    from spacy_ensemble.experiments.workers import Workers
    from spacy_ensemble.pipeline.loading import use_gpu

    use_gpu(gpu_id)
    if gpu_id < 0:
        return Workers(jobs, ray)
    if ray is not None:
        raise InputError("--gpu-id names a GPU of this machine, so it does not go with --ray")
    return Workers(jobs or 1, gpu_id=gpu_id)


def config_overrides(settings: list[str] | None, epochs: int | None, seed: int) -> dict[str, Any]:
    overrides: dict[str, Any] = {"training.seed": seed}
    if epochs is not None:
        overrides |= {"training.max_epochs": epochs, "training.max_steps": 0}
    for setting in settings or ():
        key, equals, value = setting.partition("=")
        if not equals:
            raise InputError(f"--set {setting}: expected SECTION.KEY=VALUE")
        try:
            overrides[key] = json.loads(value)
        except ValueError:
            overrides[key] = value
    return overrides
