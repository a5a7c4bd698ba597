"""The loaded pipelines, by the names that clients use."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from spacy.language import Language

from spacy_ensemble.errors import InputError
from spacy_ensemble.experiments.warming import exercise
from spacy_ensemble.pipeline.loading import Model, load, reads_input_tags
from spacy_ensemble.treebank import Column
from spacy_ensemble.treebank.sentence import BLANK, column_of

Models: TypeAlias = Model | Sequence[Model] | Mapping[str, Model]


@dataclass(frozen=True)
class Served:
    name: str
    nlp: Language
    abilities: list[str]  # of UDPipe's three
    acknowledgements: list[str]

    def require(self, ability: str) -> None:
        if ability not in self.abilities:
            raise InputError(f"the model {self.name} has no {ability}")


class Catalog:
    """Loads the pipelines and warms them up. The first is the default."""

    def __init__(self, models: Models) -> None:
        self.models = [_prepare(name, model) for name, model in _named(models).items()]
        self._by_name = {served.name: served for served in self.models}
        for served in self.models:  # in UDPipe, `english` stands for `english-ewt-2.4`
            parts = served.name.split("-")
            for count in range(len(parts)):
                self._by_name.setdefault("-".join(parts[:count]), served)

    def find(self, name: str | None) -> Served:
        if (served := self._by_name.get(name or "")) is None:
            known = ", ".join(served.name for served in self.models)
            raise InputError(f"the model {name!r:.100} does not exist; choose from {known}")
        return served


def _named(models: Models) -> Mapping[str, Model]:
    if isinstance(models, str | os.PathLike | Language):
        models = [models]
    if not models:
        raise InputError("give at least one model to serve")
    if isinstance(models, Mapping):
        return models
    named: dict[str, Model] = {}
    for name, model in map(_with_name, models):
        if name in named:
            raise InputError(f"two models are called {name}; name them, as in NAME=MODEL")
        named[name] = model
    return named


def _with_name(model: Model) -> tuple[str, Model]:
    if isinstance(model, Language):
        return f"{model.lang}_{model.meta['name']}", model
    name, _, path = str(model).partition("=")
    if name and path and not os.path.exists(model):
        return name, path
    return Path(os.path.abspath(model)).name, model


def _prepare(name: str, model: Model) -> Served:
    nlp = load(model)
    try:
        sentences = exercise(nlp)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    abilities = ["parser"]
    if not reads_input_tags(nlp):
        writes_tags = set(column_of(sentences, Column.UPOS) + column_of(sentences, Column.XPOS))
        abilities = ["tokenizer", *["tagger"] * (writes_tags != {BLANK}), "parser"]
    return Served(name, nlp, abilities, _acknowledgements(nlp))


def _acknowledgements(nlp: Language) -> list[str]:
    """The model's sources and their licences, which bind what it writes."""
    sources = [
        ", ".join(str(source[key]) for key in ("name", "license", "url") if source.get(key))
        if isinstance(source, dict)
        else str(source)
        for source in nlp.meta.get("sources") or ()
    ]
    return list(filter(None, ["spacy-ensemble", nlp.meta.get("url"), *sources]))
