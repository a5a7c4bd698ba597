from typing import Annotated

from typer import Option

from spacy_ensemble.cli.console import AsJson, Gold, OutputFolder, Parses, show_fit


def fit(
    gold: Gold,
    parses: Parses,
    output: OutputFolder,
    weights: Annotated[
        list[str] | None, Option(help="A weighting to try; may be repeated.")
    ] = None,
    decoder: Annotated[list[str] | None, Option(help="A decoder to try; may be repeated.")] = None,
    as_json: AsJson = False,
) -> None:
    """Learn weights and calibrated confidence from gold trees, for `blend --blender`."""
    from spacy_ensemble.blending.files import fit_files

    result = fit_files(gold, parses, weights, decoder)
    result.blender.save(output)
    show_fit(result, as_json)
