"""`study`, as users call it."""

import re
from pathlib import Path

from spacy_ensemble.errors import InputError
from spacy_ensemble.experiments.studies.designs import STUDIES
from spacy_ensemble.experiments.studies.running import Setup, run_variants, summarise
from spacy_ensemble.experiments.studies.schemes import compare_schemes
from spacy_ensemble.experiments.training.corpus import read_training_trees
from spacy_ensemble.experiments.training.options import Settings, config_overrides
from spacy_ensemble.experiments.workers import choose_workers
from spacy_ensemble.files import PathLike
from spacy_ensemble.outputs import claim
from spacy_ensemble.pipeline.docs.docbins import read_treebank
from spacy_ensemble.schemes import SCHEME_NAMES
from spacy_ensemble.tables import table

Tables = dict[str, dict[str, dict[str, float]]]


def run_study(
    name: str,
    treebank: PathLike,
    test: PathLike,
    output: PathLike | None = None,
    *,
    seeds: int = 6,
    only: str = "",
    members: PathLike = "training/studies",
    epochs: int | None = None,
    settings: Settings = None,
    jobs: int | None = None,
    ray: str | None = None,
    gpu_id: int = -1,
    force: bool = False,
) -> Tables:
    """Return the study's tables by title and, given `output`, write them there as Markdown."""
    variants = {} if name == "schemes" else STUDIES[name]()
    try:
        chosen = [title for title in variants or SCHEME_NAMES if re.search(only, title)]
    except re.error as error:
        raise InputError(f"--only {only}: {error}") from None
    if not chosen:
        raise InputError(f"--only {only} matches none of: {'; '.join(variants or SCHEME_NAMES)}")
    with claim(output, "study", inputs=[treebank, test], force=force) as place:
        setup = Setup(
            train=read_training_trees(treebank, partial=False),
            test=read_treebank(test),
            folder=Path(members),
            seeds=seeds,
            overrides=config_overrides(settings, epochs=epochs),
            workers=choose_workers(jobs=jobs, ray=ray, gpu_id=gpu_id),
        )
        if variants:
            runs = run_variants({title: variants[title] for title in chosen}, setup)
            tables = {name: dict(summarise(variants, runs))}
        else:
            tables = compare_schemes(chosen, setup)
        if output is not None:
            with place.text() as stream:
                print(markdown(tables), file=stream)
    return tables


def markdown(tables: Tables) -> str:
    return "\n\n".join(table(rows, title) for title, rows in tables.items())
