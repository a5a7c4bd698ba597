"""Ways to score candidate arcs. Weightings only score; they never decode."""

from spacy_ensemble.blending.weightings import accuracy, fixed, forests, loglinear, mixture, rules
from spacy_ensemble.blending.weightings.base import Weighting, register_weighting, weighting_class
from spacy_ensemble.blending.weightings.fixed import GivenWeights
from spacy_ensemble.blending.weightings.rules import Rules

__all__ = [
    "Weighting",
    "accuracy",
    "fixed",
    "forests",
    "loglinear",
    "make_weighting",
    "mixture",
    "register_weighting",
    "rules",
    "weighting_class",
]


def make_weighting(spec: str) -> Weighting:
    """From a name, numbers (`2,1,1` or `a=2,b=1`), or `rules:FILE` with an optional `#LIST`."""
    if spec.startswith("rules:"):
        path, _, list_name = spec.removeprefix("rules:").partition("#")
        return Rules.from_file(path, list_name or None)
    if "=" in spec or "," in spec or spec[:1].isdigit():
        return GivenWeights.from_text(spec)
    return weighting_class(spec)()
