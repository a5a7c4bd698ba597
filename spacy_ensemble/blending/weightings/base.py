from collections.abc import Callable, Sequence
from importlib.metadata import entry_points
from typing import Any, ClassVar, TypeVar

import numpy as np

from spacy_ensemble.blending.candidates import Candidates
from spacy_ensemble.blending.votes import Vote
from spacy_ensemble.errors import InputError

PLUGIN_GROUP = "spacy_ensemble_weightings"

_registry: dict[str, type["Weighting"]] = {}
_Class = TypeVar("_Class", bound=type["Weighting"])


class Weighting:
    """Subclass this and register it. All that must be saved goes into `state`."""

    name: ClassVar[str]
    # Whether a head is worth the sum of its labels' scores, or only the best of them.
    labels_add_up: ClassVar[bool] = True
    # False saves a pipeline from reading tags and forms for the ballot.
    reads_words: ClassVar[bool] = True

    def __init__(self, **state: Any) -> None:
        self.state = state  # JSON values and numpy arrays

    @property
    def needs_gold(self) -> bool:
        return type(self).fit is not Weighting.fit

    def fit(self, candidates: Candidates, gold: Vote) -> None:
        """Learn from the gold trees of the same words."""

    def score(self, candidates: Candidates) -> np.ndarray:
        """A number for each candidate; higher is better."""
        raise NotImplementedError

    def shares(self, members: Sequence[str]) -> dict[str, float]:
        """Each member's share of the vote, if one number says it."""
        return {}


def register_weighting(name: str) -> Callable[[_Class], _Class]:
    def register(weighting: _Class) -> _Class:
        weighting.name = name
        _registry[name] = weighting
        return weighting

    return register


def load_plugins() -> None:
    """Import the modules that installed packages list for their weightings and rule functions."""
    for entry_point in entry_points(group=PLUGIN_GROUP):
        entry_point.load()


def weighting_class(name: str) -> type[Weighting]:
    if name not in _registry:
        load_plugins()
    if name not in _registry:
        names = ", ".join(name for name in _registry if name not in ("given", "rules"))
        raise InputError(f"unknown weighting {name!r}; give numbers, rules:FILE or one of {names}")
    return _registry[name]
