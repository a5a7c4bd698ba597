from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

import spacy_ensemble
from spacy_ensemble.cli import options as shared
from spacy_ensemble.cli.console import AsJson, Force, OutputFolder, arguments, say, show, show_json
from spacy_ensemble.tables import table


def transfer(
    source: shared.Sources,
    output: OutputFolder,
    more_sources: Annotated[list[Path] | None, Argument(hidden=True)] = None,
    sample: Annotated[Path | None, Option(help="A few trees in the target language.")] = None,
    tagged: Annotated[
        Path | None, Option(help="Target text with UPOS, as CoNLL-U; needs no trees.")
    ] = None,
    tagger: Annotated[
        bool, Option("--tagger", help="Train a tagger on both, so that input needs no tags.")
    ] = False,
    strategy: Annotated[
        Literal["combined", "tuned", "tgtlas", "rz15", "agic17", "mono"] | None,
        Option(help="Default: the best in cross-validation."),
    ] = None,
    lang: shared.Lang = None,
    wals: Annotated[Path | None, Option(help="The folder of WALS's CLDF tables.")] = None,
    cache: shared.SourceCache = None,
    transformer: Annotated[
        str | None, Option(help="A multilingual transformer for all members.")
    ] = None,
    seed: shared.Seed = None,
    settings: shared.Settings = None,
    jobs: shared.Jobs = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Build a parser for a language with few trees or none, from other languages' treebanks."""
    options = arguments(locals())
    options["source"] += options.pop("more_sources") or ()  # `--source UD_*` in a shell
    result = spacy_ensemble.transfer(**options)
    if as_json:
        show_json(asdict(result))
    else:
        show(table(result.members, "source") + "\n")
        if result.strategies:
            show(table(result.strategies, "strategy, cross-validated") + "\n")
        show(f"Chose {result.choice}.")
    say(
        f"Load it with spacy.load({str(output)!r})"
        + ("" if tagger else "; its input needs UPOS tags")
    )
