from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from spacy_ensemble.cli.console import Force, Output


def convert(
    source: Annotated[Path, Argument(help="CoNLL-U, CoNLL-X or .spacy.")],
    output: Output = None,
    sentences_per_doc: Annotated[int, Option("--sentences-per-doc", "-n", min=1)] = 10,
    force: Force = False,
) -> None:
    """Convert CoNLL to .spacy, or back with nothing lost. The output's ending decides."""
    from spacy_ensemble.pipeline.docs import docbins

    docbins.convert(source, output, sentences_per_doc=sentences_per_doc, force=force)
