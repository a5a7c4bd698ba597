from typing import Annotated

from typer import Argument, Option

from spacy_ensemble.cli.console import Force, OutputFolder, say


def fetch(
    treebank: Annotated[str, Argument(help="A folder, or a name such as UD_Turkish-IMST.")],
    output: OutputFolder,
    repositories: Annotated[
        str, Option(help="The git URL that names are added to.")
    ] = "https://github.com/UniversalDependencies",
    tag: Annotated[str, Option(help="The release to fetch.")] = "r2.15",
    for_training: Annotated[
        bool, Option("--for-training", help="Refuse a treebank with no training file.")
    ] = False,
    force: Force = False,
) -> None:
    """Copy or download a UD treebank as train, dev and test files."""
    from spacy_ensemble.experiments import fetching

    summary = fetching.fetch(
        treebank, output, repositories=repositories, tag=tag, for_training=for_training, force=force
    )
    sizes = summary["sentences"]
    say("Sentences: " + ", ".join(f"{count:,} {part}" for part, count in sizes.items()))
