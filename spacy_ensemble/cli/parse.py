from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from spacy_ensemble.cli import options as shared
from spacy_ensemble.cli.console import Force, Output, say

InputFormat = Annotated[
    Literal["auto", "conll", "text", "lines", "tokens", "documents", "jsonl"],
    Option(
        "--input-format",
        "--format",
        help="text: paragraphs; lines: a sentence on each line; tokens: lines of spaced tokens; "
        "documents: a document on each line; jsonl: a JSON object on each line.",
    ),
]
OutputFormat = Annotated[
    Literal["auto", "conllu", "jsonl", "spacy"], Option(help="By default the output's ending.")
]


def parse(
    model: Annotated[str, Argument(help="A pipeline's folder or package name, or en.")],
    inputs: Annotated[list[Path], Argument(help="Text, JSONL or CoNLL; - is standard input.")],
    output: Output = None,
    input_format: InputFormat = "auto",
    output_format: OutputFormat = "auto",
    text_field: Annotated[str, Option(help="Where a JSONL record has its text.")] = "text",
    id_field: Annotated[str, Option(help="Where a JSONL record has its id.")] = "id",
    keep_enhanced: shared.KeepEnhanced = False,
    votes: shared.Votes = False,
    min_arc_confidence: shared.MinArcConfidence = 0.0,
    min_tree_confidence: shared.MinTreeConfidence = 0.0,
    skip_long: shared.SkipLong = False,
    jobs: shared.Jobs = None,
    ray: shared.Ray = None,
    gpu_id: shared.GpuId = -1,
    force: Force = False,
) -> None:
    """Parse text, JSONL or CoNLL words, to CoNLL-U, JSONL or .spacy. A killed run resumes."""
    from spacy_ensemble.experiments.parsing import parse_files

    tally = parse_files(
        model,
        inputs,
        output,
        input_format=input_format,
        output_format=output_format,
        text_field=text_field,
        id_field=id_field,
        keep_enhanced=keep_enhanced,
        votes=votes,
        min_arc_confidence=min_arc_confidence,
        min_tree_confidence=min_tree_confidence,
        skip_long=skip_long,
        jobs=jobs,
        ray=ray,
        gpu_id=gpu_id,
        force=force,
    )
    say(tally.describe())
