import json
from pathlib import Path
from typing import Annotated

from typer import Option

import spacy_ensemble
from spacy_ensemble.cli import options as shared
from spacy_ensemble.cli.console import AsJson, Force, Output, Parses, arguments, say, show_json
from spacy_ensemble.tables import table


def blend(
    parses: Parses,
    output: Output = None,
    decoder: Annotated[
        str | None, Option(help="cle (default), eisner, attardi or rearrange.")
    ] = None,
    weights: Annotated[
        str | None, Option(help="count (default), numbers such as 2,1,1, or rules:FILE.")
    ] = None,
    blender: Annotated[Path | None, Option(help="A folder that `fit` wrote.")] = None,
    keep_enhanced: shared.KeepEnhanced = False,
    votes: shared.Votes = False,
    min_arc_confidence: shared.MinArcConfidence = 0.0,
    min_tree_confidence: shared.MinTreeConfidence = 0.0,
    skip_long: shared.SkipLong = False,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Combine several parsers' files into one tree for each sentence."""
    summary = spacy_ensemble.blend_files(**arguments(locals()))
    if as_json:
        figures = {"members": summary.figures(), **vars(summary.tally)}
        # Standard output is taken if the trees went there.
        show_json(figures) if output and str(output) != "-" else say(json.dumps(figures))
        return
    say(table(summary.figures(), "same arc as the blend (%)"))
    say(summary.tally.describe())
    if blender is None:
        say("Weak members can outvote a strong one. With gold trees, `fit` learns whom to trust.")
