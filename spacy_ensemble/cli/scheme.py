from pathlib import Path
from typing import Annotated

import typer

from spacy_ensemble.cli.console import Output
from spacy_ensemble.errors import InputError


def scheme(
    trees: Annotated[Path, typer.Argument(help="CoNLL-U with a tree on every sentence.")],
    target: Annotated[
        str | None, typer.Option("--to", metavar="NAME", help="Rewrite UD in this scheme.")
    ] = None,
    source: Annotated[
        str | None, typer.Option("--from", metavar="NAME", help="Rewrite this scheme in UD.")
    ] = None,
    output: Output = None,
) -> None:
    """Rewrite UD trees in another annotation scheme, and back.

    A NAME such as prague-punct-aux joins three choices: the coordination style (3_level,
    prague, row, row_no_conj), the head of a punctuated phrase (content, punct) and the head of
    a complex predicate (main, aux). UD itself is 3_level-content-main, or ud.
    """
    from spacy_ensemble.files import refuse_overwrite
    from spacy_ensemble.schemes import rewrite_sentences
    from spacy_ensemble.treebank import read_sentences, write_sentences

    if target is None and source is None:
        raise InputError("name a scheme with --to or --from")
    refuse_overwrite(output, [trees])
    sentences = read_sentences(trees)
    if source is not None:
        sentences = rewrite_sentences(source, sentences, inverse=True)
    if target is not None:
        sentences = rewrite_sentences(target, sentences)
    write_sentences(sentences, output)
