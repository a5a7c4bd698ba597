"""The configs that describe a pipeline and its training, and what their members need."""

import configparser
from collections.abc import Iterator, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

import spacy
from spacy.language import DEFAULT_CONFIG, Language
from spacy.util import load_config_from_str, set_dot_to_object
from thinc.api import Config

from spacy_ensemble.errors import InputError
from spacy_ensemble.experiments.training.settings import require_effective, require_followed
from spacy_ensemble.files import PathLike
from spacy_ensemble.treebank.folders import language_code

PARSERS = ("graph_parser", "transition_parser")
MEMBERS = ("supertagger", *PARSERS)
ENCODERS = ("shared_encoder", "tok2vec", "transformer")  # trained with the members that listen
ANY_LANGUAGE = "xx"


def load_preset(
    preset: PathLike, overrides: dict[str, Any] | None = None, transformer: str | None = None
) -> Config:
    """By name (`ensemble`, `accurate`, `fast`, ...) or from a config file."""
    bundled = {path.stem: path for path in Path(str(files("spacy_ensemble.configs"))).glob("*.cfg")}
    path = bundled.get(str(preset), Path(preset))
    if not path.is_file():
        raise InputError(
            f"{preset}: not a config file, nor one of the presets {', '.join(sorted(bundled))}"
        )
    try:
        config = load_config_from_str(path.read_text("utf-8-sig"))
    except (ValueError, configparser.Error) as error:
        raise InputError(f"{preset}: not a valid config: {' '.join(str(error).split())}") from None
    if missing := {"nlp", "components", "training"} - set(config):
        raise InputError(f"{preset}: not a valid config: it has no [{min(missing)}]")
    require_followed(config, preset)
    config = with_settings(config, overrides or {})
    return config if transformer is None else _with_transformer(config, transformer)


def with_settings(config: Config, settings: dict[str, Any]) -> Config:
    require_effective(config, settings)
    config = config.copy()
    for dotted, value in settings.items():
        if (section := dotted.partition(".")[0]) in DEFAULT_CONFIG:
            config.setdefault(section, {})
        try:
            set_dot_to_object(config, dotted, value)
        except (KeyError, TypeError):
            raise InputError(f"cannot set {dotted}: the config has no such section") from None
    return config


def _with_transformer(config: Config, transformer: str) -> Config:
    keys = [f"{name}.model" for name in components_of(config, ["frozen_transformer"])]
    keys += [f"{name}.model.name" for name in components_of(config, ["transformer"])]
    if not keys and "student" not in config:
        raise InputError("--transformer needs a preset that has one, such as accurate")
    return with_settings(config, {f"components.{key}": str(transformer) for key in keys})


def components_of(config: Config, factories: Sequence[str]) -> list[str]:
    components = config["components"]
    return [
        name for name in config["nlp"]["pipeline"] if components[name].get("factory") in factories
    ]


def component(nlp: Language, factory: str) -> Any:
    """The last component that the factory made, or None."""
    names = components_of(nlp.config, [factory])
    return nlp.get_pipe(names[-1]) if names else None


def tuned_transformers(config: Config) -> list[str]:
    names = components_of(config, ["frozen_transformer"])
    return [name for name in names if config["components"][name].get("trained_layers")]


def restricted(config: Config, names: Sequence[str]) -> Config:
    config = config.copy()
    config["nlp"]["pipeline"] = list(names)
    config["components"] = {name: config["components"][name] for name in names}
    return config


def training_groups(config: Config, members: Sequence[str]) -> list[tuple[str, ...]]:
    """Members that listen to an encoder train with it; each of the others trains alone."""
    tuned = tuned_transformers(config)
    listeners = [
        name
        for name in components_of(config, MEMBERS)
        if _listens(config["components"][name], to_tensor=bool(tuned))
    ]
    groups: list[tuple[str, ...]] = [(name,) for name in members if name not in listeners]
    if set(listeners) & set(members):
        groups.insert(0, (*tuned, *components_of(config, ENCODERS), *listeners))
    # The supertagger is the quickest, so it fills the gap at the end.
    return sorted(
        groups, key=lambda group: config["components"][group[-1]]["factory"] == "supertagger"
    )


def features_of(config: Config, name: str) -> list[str]:
    """What a component reads from earlier ones."""
    for block in _blocks(config["components"][name]):
        architecture = block.get("@architectures", "")
        if architecture.startswith("spacy_ensemble.Linear"):
            return list(block.get("features", ["upos", "tag"]))
        if architecture.startswith("spacy_ensemble.Encoder"):
            return list(block.get("features", []))
    return []


def tagger_before(config: Config, name: str, of_supertags: bool) -> str | None:
    pipeline = config["nlp"]["pipeline"]
    for other in reversed(pipeline[: pipeline.index(name)]):
        block = config["components"][other]
        is_supertagger = block.get("factory") == "supertagger"
        if is_supertagger if of_supertags else block.get("set_tags", is_supertagger):
            return other
    return None


def usable_language(code: str | None) -> str:
    """The code, if spaCy can tokenize that language as installed."""
    try:
        return str(spacy.blank("nb" if code == "no" else code or ANY_LANGUAGE).lang)
    except ImportError:
        return ANY_LANGUAGE


def language_of(path: PathLike) -> str:
    return usable_language(language_code(path))


def _blocks(block: dict[str, Any]) -> Iterator[dict[str, Any]]:
    yield block
    for value in block.values():
        if isinstance(value, dict):
            yield from _blocks(value)


def _listens(component: dict[str, Any], to_tensor: bool) -> bool:
    return any(
        "Listener" in block.get("@architectures", "")
        or (to_tensor and block.get("vectors") == "tensor")
        for block in _blocks(component)
    )
