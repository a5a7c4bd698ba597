import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from spacy_ensemble.cli import options as shared
from spacy_ensemble.cli.console import AsJson, OutputPage, show, show_json, table
from spacy_ensemble.files import refuse_overwrite

_SIZES = (100, 250, 500, 1000, 2000, 5000)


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
    as_json: AsJson = False,
) -> None:
    """Plot monolingual against cross-lingual LAS, to decide how much to annotate."""
    from spacy_ensemble.experiments.training.workshop import TrainingOptions
    from spacy_ensemble.experiments.transfer import cutting_point as measuring
    from spacy_ensemble.experiments.transfer.building import SourceLibrary
    from spacy_ensemble.reports.cutting_point import write_cutting_point_page

    refuse_overwrite(output, [treebank, dev])
    overrides = shared.config_overrides(settings, None, 0)
    options = TrainingOptions(
        "transfer", lang, overrides, workers=shared.choose_workers(jobs, None)
    )
    with tempfile.TemporaryDirectory() as folder:
        library = SourceLibrary(source, cache=cache)
        curves = measuring.cutting_point(
            library, treebank, dev, words or _SIZES, Path(folder), options
        )
    sizes = list(curves.las["mono"])
    if curves.crossing is None:
        finding = f"is still behind the sources at {sizes[-1]:,}"
    elif curves.crossing == sizes[0]:
        finding = f"is ahead of the sources already at {sizes[0]:,}"
    else:
        finding = f"overtakes the sources at about {curves.crossing:,}"
    verdict = f"The monolingual parser {finding} annotated words."
    write_cutting_point_page(curves.las, verdict, output)
    if as_json:
        show_json(asdict(curves))
    else:
        rows = {
            f"{size:,}": {name: own[size] for name, own in curves.las.items()} for size in sizes
        }
        show(f"{table(rows, 'words')}\n\n{verdict}")
