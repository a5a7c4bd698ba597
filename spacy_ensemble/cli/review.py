from pathlib import Path
from typing import Annotated

import typer

from spacy_ensemble.cli.console import Force, OutputPage, say

Parsed = Annotated[Path, typer.Argument(help="CoNLL-U from parse or blend, best with --votes.")]


def review(parsed: Parsed, output: OutputPage, force: Force = False) -> None:
    """Write an HTML page for correcting a parse, its least certain arcs first."""
    from spacy_ensemble.reports.review import write_review

    write_review(parsed, output, force=force)
    say(f"Wrote {output}")
