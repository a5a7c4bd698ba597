from pathlib import Path
from typing import Annotated

import typer

from spacy_ensemble.cli.console import Force, Output, arguments


def scheme(
    trees: Annotated[list[Path], typer.Argument(help="CoNLL-U with a tree on every sentence.")],
    to: Annotated[
        str | None, typer.Option("--to", metavar="NAME", help="Rewrite UD in this scheme.")
    ] = None,
    start_from: Annotated[
        str | None, typer.Option("--from", metavar="NAME", help="Rewrite this scheme in UD.")
    ] = None,
    output: Output = None,
    force: Force = False,
) -> None:
    """Rewrite UD trees in another annotation scheme, and back.

    A NAME such as prague-punct-aux joins three choices: the coordination style (3_level,
    prague, row, row_no_conj), the head of a punctuated phrase (content, punct) and the head of
    a complex predicate (main, aux). UD itself is 3_level-content-main, or ud.
    """
    options = arguments(locals())
    from spacy_ensemble.schemes import rewrite_files

    rewrite_files(**options)
