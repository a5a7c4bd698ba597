from typing import Annotated

from typer import Option

import spacy_ensemble
from spacy_ensemble.cli.console import (
    AsJson,
    Force,
    Gold,
    OutputFolder,
    Parses,
    arguments,
    show_fit,
)


def fit(
    gold: Gold,
    parses: Parses,
    output: OutputFolder,
    weights: Annotated[
        list[str] | None, Option(help="A weighting to try; repeat it in order of preference.")
    ] = None,
    decoder: Annotated[list[str] | None, Option(help="A decoder to try; may be repeated.")] = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Learn weights and calibrated confidence from gold trees, for `blend --blender`."""
    show_fit(spacy_ensemble.fit_files(**arguments(locals())), as_json)
