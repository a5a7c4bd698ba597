"""The `scheme` command's job."""

from collections.abc import Iterable

from spacy_ensemble.errors import InputError
from spacy_ensemble.files import PathLike, as_paths
from spacy_ensemble.outputs import claim
from spacy_ensemble.schemes.conversion import rewrite_sentences
from spacy_ensemble.treebank import Sentence, read_source


def rewrite_files(
    trees: PathLike | Iterable[PathLike],
    output: PathLike | None = None,
    *,
    to: str | None = None,
    start_from: str | None = None,
    force: bool = False,
) -> None:
    """Rewrite CoNLL files from the scheme `start_from` (`--from`) in the scheme `to`.

    The one that is left out is UD. `output` is a file, or standard output; `force` replaces one
    that was edited or is something else.
    """
    if to is None and start_from is None:
        raise InputError("name a scheme with --to or --from")
    sentences = read_source(paths := as_paths(trees))
    if start_from is not None:
        sentences = rewrite_sentences(start_from, sentences, inverse=True)
    if to is not None:
        sentences = rewrite_sentences(to, sentences)
    with (
        claim(output, "rewritten treebank", inputs=paths, force=force) as claimed,
        claimed.text() as stream,
    ):
        stream.writelines(map(Sentence.to_conllu, sentences))
