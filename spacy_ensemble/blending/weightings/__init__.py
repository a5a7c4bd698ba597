"""Ways to score candidate arcs. Weightings only score; they never decode."""

from collections.abc import Mapping, Sequence

from spacy_ensemble.blending.weightings import (
    accuracy,
    fixed,
    forests,
    loglinear,
    mixture,
    rules,
    trust,
)
from spacy_ensemble.blending.weightings.base import Weighting, register_weighting, weighting_class
from spacy_ensemble.blending.weightings.fixed import GivenWeights
from spacy_ensemble.blending.weightings.rules import Rules

__all__ = [
    "Weighting",
    "Weights",
    "accuracy",
    "as_spec",
    "fixed",
    "forests",
    "loglinear",
    "make_weighting",
    "mixture",
    "register_weighting",
    "rules",
    "trust",
    "weighting_class",
]

Weights = str | Sequence[float] | Mapping[str, float]


def as_spec(weights: Weights) -> str:
    """Numbers in a list or by name, as the command line has them."""
    if isinstance(weights, Mapping):
        return ",".join(f"{name}={weight}" for name, weight in weights.items())
    return weights if isinstance(weights, str) else ",".join(map(str, weights))


def make_weighting(weights: Weights) -> Weighting:
    """From a name, numbers (`2,1,1` or `a=2,b=1`), or `rules:FILE` with an optional `#LIST`."""
    spec = as_spec(weights)
    if spec.startswith("rules:"):
        path, _, list_name = spec.removeprefix("rules:").partition("#")
        return Rules.from_file(path, list_name or None)
    if "=" in spec or "," in spec or spec[:1].isdigit():
        return GivenWeights.from_text(spec)
    return weighting_class(spec)()
