"""What the training commands can be told, checked and in one object."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from spacy.cli._util import parse_config_overrides

from spacy_ensemble.errors import InputError
from spacy_ensemble.experiments.training.text_components import TokenizerChoice
from spacy_ensemble.experiments.workers import Workers
from spacy_ensemble.files import PathLike
from spacy_ensemble.pipeline.loading import Model

Settings = Mapping[str, Any] | Sequence[str] | None  # by dotted name, or as "SECTION.KEY=VALUE"
StackOn = Literal["jackknife", "gold", "self"]


@dataclass(frozen=True)
class TrainingOptions:
    preset: PathLike = "ensemble"  # a name or a config file
    lang: str | None = None
    overrides: dict[str, Any] = field(default_factory=dict)  # of the config, by dotted name
    partial: bool = False
    start_from: Model | None = None
    stack_on: StackOn = "jackknife"
    transformer: str | None = None
    tokenizer: TokenizerChoice = "auto"
    meta: dict[str, Any] = field(default_factory=dict)  # laid over the saved `meta.json`
    workers: Workers = Workers()

    def __post_init__(self) -> None:
        for name, kind in (("stack_on", StackOn), ("tokenizer", TokenizerChoice)):
            if (value := getattr(self, name)) not in get_args(kind):
                raise InputError(f"{name} is {value!r}; choose from {', '.join(get_args(kind))}")


def config_overrides(
    settings: Settings = None, *, epochs: int | None = None, seed: int | None = None
) -> dict[str, Any]:
    overrides: dict[str, Any] = {} if seed is None else {"training.seed": seed}
    if epochs is not None:
        if epochs < 1:
            raise InputError(f"epochs is {epochs}; it must be at least 1")
        overrides |= {"training.max_epochs": epochs, "training.max_steps": 0}
    if isinstance(settings, Mapping):
        return overrides | dict(settings)
    texts = [settings] if isinstance(settings, str) else list(filter(None, settings or ()))
    for text in texts:
        key, equals, _ = text.partition("=")
        if not equals or "." not in key:
            raise InputError(f"--set {text}: expected SECTION.KEY=VALUE")
    return overrides | parse_config_overrides([f"--{text}" for text in texts], env_var=None)
