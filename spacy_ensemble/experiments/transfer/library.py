"""Trains the source parsers once, and keeps them for every later target."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from spacy_ensemble.errors import InputError
from spacy_ensemble.experiments.training.options import TrainingOptions
from spacy_ensemble.experiments.training.presets import ANY_LANGUAGE
from spacy_ensemble.experiments.training.workshop import Workshop
from spacy_ensemble.experiments.transfer.similarity import Wals
from spacy_ensemble.experiments.transfer.sources import read_sources
from spacy_ensemble.experiments.transfer.strategies import MONOLINGUAL, SOURCE, Strategies
from spacy_ensemble.files import PathLike

TAGGER = "tagger"
TRANSFORMER = "frozen_transformer"


def open_library(
    folders: Sequence[PathLike],
    language: str,
    options: TrainingOptions,
    workspace: Path,
    *,
    wals: PathLike | None = None,
    cache: PathLike | None = None,
    transformer: str | None = None,
) -> tuple[Workshop, Strategies]:
    """Trains the sources that the cache lacks."""
    for key in options.overrides:
        if key.startswith("components.ensemble_blender"):
            raise InputError(f"cannot set {key}: the strategy decides how the members are blended")
    sources = read_sources(folders, language)
    typology = Wals(wals) if wals else None
    overrides = dict(options.overrides)
    if transformer:
        overrides["nlp.pipeline"] = [TRANSFORMER, TAGGER, SOURCE, MONOLINGUAL, "ensemble_blender"]
        overrides[f"components.{TRANSFORMER}"] = {"factory": TRANSFORMER, "model": str(transformer)}
        for kind in (SOURCE, MONOLINGUAL):
            overrides[f"components.{kind}.model.tok2vec.vectors"] = "tensor"
            overrides[f"components.{kind}.model.tok2vec.vector_width"] = 128
    options = replace(options, overrides=overrides, stack_on="gold")
    workshop = Workshop(ANY_LANGUAGE, options, workspace)
    cache = cache or Path(
        os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "spacy-ensemble"
    )
    config = workshop.trainer.config.copy()
    config["training"]["max_epochs"] = min(
        config["training"]["max_epochs"], config["transfer"]["source_epochs"]
    )
    keeper = replace(workshop.trainer, config=config, folder=Path(cache))
    return workshop, Strategies(workshop.nlp, workshop.trainer, keeper, sources, typology, language)
