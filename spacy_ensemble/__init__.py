"""An ensemble dependency parser for spaCy.

    nlp = spacy_ensemble.load("en")
    doc = nlp("I saw the man with the telescope.")
    print(spacy_ensemble.to_conllu(doc))

Each function is imported at its first use, so that scoring files never loads torch or spaCy.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from spacy_ensemble.errors import InputError

if TYPE_CHECKING:
    from spacy_ensemble.blending.files import blend_files, fit_files
    from spacy_ensemble.evaluation.files import evaluate
    from spacy_ensemble.experiments.parsing import parse_files
    from spacy_ensemble.experiments.training import distill, train
    from spacy_ensemble.experiments.transfer.building import transfer
    from spacy_ensemble.pipeline.arcs import add_vote
    from spacy_ensemble.pipeline.conllu import from_conllu, to_conllu
    from spacy_ensemble.pipeline.loading import load

# Both libraries report to their makers unless told otherwise before they are imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")

__all__ = [
    "InputError",
    "add_vote",
    "blend_files",
    "distill",
    "evaluate",
    "fit_files",
    "from_conllu",
    "load",
    "parse_files",
    "to_conllu",
    "train",
    "transfer",
]

_HOMES = {
    "add_vote": "pipeline.arcs",
    "blend_files": "blending.files",
    "distill": "experiments.training",
    "evaluate": "evaluation.files",
    "fit_files": "blending.files",
    "from_conllu": "pipeline.conllu",
    "load": "pipeline.loading",
    "parse_files": "experiments.parsing",
    "to_conllu": "pipeline.conllu",
    "train": "experiments.training",
    "transfer": "experiments.transfer.building",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
