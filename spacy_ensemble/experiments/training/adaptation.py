"""Going on from a trained pipeline without losing what it knows."""

from spacy.language import Language
from spacy.util import load_model_from_config
from thinc.api import Config

from spacy_ensemble.errors import InputError
from spacy_ensemble.experiments.training.options import TrainingOptions
from spacy_ensemble.experiments.training.presets import (
    MEMBERS,
    components_of,
    load_preset,
    tuned_transformers,
    with_settings,
)
from spacy_ensemble.pipeline.loading import load

_EPOCHS = 10
_GENTLENESS = 0.4


def starting_point(options: TrainingOptions) -> tuple[Language, Config]:
    """A copy of the trained pipeline, and its components on the preset's schedule."""
    assert options.start_from is not None
    if options.transformer:
        raise InputError("--transformer does not go with --from: the members need their own")
    of_pipeline = {
        key: value
        for key, value in options.overrides.items()
        if key.startswith(("components.", "nlp."))
    }
    of_schedule = {key: value for key, value in options.overrides.items() if key not in of_pipeline}
    config = load_preset(options.preset, of_schedule)
    if isinstance(trained := options.start_from, Language):
        twin = load_model_from_config(with_settings(trained.config, of_pipeline))
        nlp = twin.from_bytes(trained.to_bytes())
    else:
        nlp = load(trained, config=of_pipeline)
    if options.lang not in (None, nlp.lang):
        raise InputError(f"--lang {options.lang} does not go with --from: that is {nlp.lang}")
    for section in ("nlp", "components"):
        config[section] = nlp.config.interpolate()[section]
    for name in tuned_transformers(config):  # a few trees would only unsettle it
        config["components"][name]["trained_layers"] = 0
    if not any(key.startswith("training.optimizer.learn_rate") for key in options.overrides):
        config["adaptation"] = {}
    if "training.max_epochs" not in options.overrides:
        epochs = config["training"].get("max_epochs", 0)
        config["training"]["max_epochs"] = epochs if 0 < epochs < _EPOCHS else _EPOCHS
    return nlp, config


def slow_down(nlp: Language, new_words: int) -> None:
    """A few new words must not undo what many earlier ones have taught."""
    members = [nlp.get_pipe(name) for name in components_of(nlp.config, MEMBERS)]
    pace = min(1.0, _GENTLENESS * (new_words / members[0].training_words) ** 0.5)
    for _, pipe in nlp.pipeline:
        for layer in pipe.model.walk():
            for shim in layer.shims:
                shim.pace = pace
