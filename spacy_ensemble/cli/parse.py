from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from spacy_ensemble.cli import options as shared
from spacy_ensemble.cli.console import Output, say


def parse(
    model: Annotated[str, Argument(help="A pipeline's folder or package name.")],
    inputs: Annotated[list[Path], Argument(help="CoNLL or text files; - is standard input.")],
    output: Output = None,
    input_format: Annotated[shared.Format, Option("--format", help=shared.FORMAT_HELP)] = "auto",
    keep_enhanced: shared.KeepEnhanced = False,
    votes: shared.Votes = False,
    min_arc_confidence: shared.MinArcConfidence = 0.0,
    min_tree_confidence: shared.MinTreeConfidence = 0.0,
    skip_long: shared.SkipLong = False,
    jobs: shared.Jobs = None,
    ray: shared.Ray = None,
    gpu_id: shared.GpuId = -1,
) -> None:
    """Parse text, or the words of a CoNLL file, to CoNLL-U. A killed run resumes."""
    from spacy_ensemble.experiments.parsing.corpus import parse_files
    from spacy_ensemble.treebank.annotations import OutputOptions

    options = OutputOptions(
        keep_enhanced, votes, min_arc_confidence, min_tree_confidence, skip_long
    )
    workers = shared.choose_workers(jobs if gpu_id < 0 else 1, ray, gpu_id)
    tally = parse_files(
        model, inputs, output, input_format=input_format, options=options, workers=workers
    )
    say(tally.describe())
