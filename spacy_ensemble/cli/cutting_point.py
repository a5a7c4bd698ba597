from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from spacy_ensemble.cli import options as shared
from spacy_ensemble.cli.console import AsJson, Force, OutputPage, arguments, show, show_json
from spacy_ensemble.tables import table


def cutting_point(
    treebank: Annotated[Path, Argument(help="The trees to cut down to growing sizes.")],
    dev: Annotated[Path, Argument(help="The trees to score on.")],
    source: shared.Sources,
    output: OutputPage,
    words: Annotated[
        list[int] | None, Option(min=1, help="A size to try; may be repeated.")
    ] = None,
    lang: shared.Lang = None,
    cache: shared.SourceCache = None,
    settings: shared.Settings = None,
    jobs: shared.Jobs = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Plot monolingual against cross-lingual LAS, to decide how much to annotate."""
    options = arguments(locals())
    from spacy_ensemble.experiments.transfer import cutting_point as measuring

    curves = measuring.cutting_point(**options)
    if as_json:
        show_json(asdict(curves))
    else:
        show(f"{table(curves.by_size(), 'words')}\n\n{curves.verdict}")
