"""Refuses the settings that training would not act on."""

from collections.abc import Iterable

from spacy.language import DEFAULT_CONFIG
from thinc.api import Config

from spacy_ensemble.errors import InputError

_FOLLOWED = ("seed", "max_epochs", "max_steps", "optimizer", "batcher", "dropout")
# A config file may hold the other training settings, for `spacy train`. These would alter a model.
_ONLY_AT_THEIR_DEFAULT = ("accumulate_gradient", "frozen_components", "before_update")
_OPEN_SECTIONS = ("components", "initialize")  # spaCy itself checks their keys


def require_effective(config: Config, keys: Iterable[str]) -> None:
    """Call it before the keys are set."""
    text = config.to_str(interpolate=False)
    for dotted in keys:
        section, key, *_ = [*dotted.split("."), ""]
        if section in _OPEN_SECTIONS or f"${{{dotted}}}" in text and section != "paths":
            continue
        if section == "training" and key not in _FOLLOWED:
            raise InputError(
                f"cannot set {dotted}: training here has the settings {', '.join(_FOLLOWED)}"
            )
        if dotted == "training.dropout" and not _has_thinc_layers(text):
            raise InputError(
                f"cannot set {dotted}: each member has its own, "
                "components.NAME.model.tok2vec.dropout"
            )
        known = {*config.get(section, ()), *DEFAULT_CONFIG.get(section, ())}
        if key not in known or (section in DEFAULT_CONFIG and section not in ("training", "nlp")):
            raise InputError(f"cannot set {dotted}: training here reads no such setting")


def require_followed(config: Config, source: object) -> None:
    defaults = DEFAULT_CONFIG["training"]
    for key, value in config.get("training", {}).items():
        if key not in defaults:
            raise InputError(f"{source}: [training] has no setting {key}")
        if key in _ONLY_AT_THEIR_DEFAULT and value != defaults[key]:
            raise InputError(f"{source}: only `spacy train` follows training.{key}")


def _has_thinc_layers(text: str) -> bool:
    return text.count('@architectures = "') > text.count('@architectures = "spacy_ensemble.')
