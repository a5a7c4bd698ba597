"""The configs that describe a pipeline and its training, and what their members need."""

from collections.abc import Iterator, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.util import load_config, load_config_from_str
from thinc.api import Config

from spacy_ensemble.errors import InputError
from spacy_ensemble.files import PathLike
from spacy_ensemble.treebank.folders import language_code

PARSERS = ("graph_parser", "transition_parser")
MEMBERS = ("supertagger", *PARSERS)
ENCODERS = ("shared_encoder", "tok2vec", "transformer")  # trained with the members that listen
ANY_LANGUAGE = "xx"


def load_preset(preset: PathLike, overrides: dict[str, Any] | None = None) -> Config:
    """By name (`ensemble`, `accurate`, `fast`, ...) or from a config file."""
    bundled = {
        path.name.removesuffix(".cfg"): path
        for path in files("spacy_ensemble.configs").iterdir()
        if path.name.endswith(".cfg")
    }
    if str(preset) not in bundled and not Path(preset).is_file():
        raise InputError(
            f"{preset}: not a config file, nor one of the presets {', '.join(sorted(bundled))}"
        )
    try:
        if str(preset) in bundled:
            config = load_config_from_str(bundled[str(preset)].read_text(encoding="utf-8"))
        else:
            config = load_config(Path(preset))
    except ValueError as error:
        raise InputError(f"{preset}: not a valid config: {' '.join(str(error).split())}") from None
    for dotted, value in (overrides or {}).items():
        *sections, key = dotted.split(".")
        place = config
        for section in sections:
            if section not in place:
                raise InputError(f"cannot set {dotted}: {preset} has no such section")
            place = place[section]
        place[key] = value
    return config


def components_of(config: Config, factories: Sequence[str]) -> list[str]:
    components = config["components"]
    return [
        name for name in config["nlp"]["pipeline"] if components[name].get("factory") in factories
    ]


def component(nlp: Language, factory: str) -> Any:
    """The last component that the factory made, or None."""
    names = components_of(nlp.config, [factory])
    return nlp.get_pipe(names[-1]) if names else None


def restricted(config: Config, names: Sequence[str]) -> Config:
    config = config.copy()
    config["nlp"]["pipeline"] = list(names)
    config["components"] = {name: config["components"][name] for name in names}
    return config


def training_groups(config: Config, members: Sequence[str]) -> list[tuple[str, ...]]:
    """Members that listen to an encoder train with it; each of the others trains alone."""
    listeners = [
        name for name in components_of(config, MEMBERS) if _listens(config["components"][name])
    ]
    groups: list[tuple[str, ...]] = [(name,) for name in members if name not in listeners]
    if set(listeners) & set(members):
        groups.insert(0, (*components_of(config, ENCODERS), *listeners))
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


def _listens(component: dict[str, Any]) -> bool:
    return any("Listener" in block.get("@architectures", "") for block in _blocks(component))
