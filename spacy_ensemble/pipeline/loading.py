"""Loads a pipeline, and says what it needs."""

from importlib.resources import files
from pathlib import Path
from typing import Any, TypeAlias

import spacy
from spacy.language import Language

from spacy_ensemble.errors import InputError
from spacy_ensemble.files import PathLike

Model: TypeAlias = PathLike | Language

_INCLUDED = ("en",)


def load(model: Model, **options: Any) -> Language:
    """Load the included English pipeline, `"en"`, or any other by its package name or folder.

    `options` such as `exclude` and `config` go to `spacy.load`. A loaded pipeline is returned as
    it is. Raises `InputError` if the pipeline is missing or damaged.
    """
    if isinstance(model, Language):
        return model
    try:
        return spacy.load(locate(model), **options)
    except InputError:
        raise
    except Exception as error:
        cause = next((line for line in str(error).splitlines() if line.strip()), repr(error))
        raise InputError(f"{model}: cannot load this pipeline: {cause}") from error


def locate(model: PathLike) -> str | Path:
    """What to give `spacy.load`. A pipeline's folder named like an included one comes first."""
    if str(model) in _INCLUDED and not Path(model, "config.cfg").is_file():
        return Path(str(files("spacy_ensemble.pipelines") / str(model)))
    return str(model)


def use_gpu(gpu_id: int) -> None:
    """-1 stays on the CPU."""
    if gpu_id >= 0:
        try:
            spacy.require_gpu(gpu_id)
        except ValueError as error:
            raise InputError(f"--gpu-id {gpu_id}: {error}") from None


def reads_input_tags(nlp: Language) -> bool:
    """Whether a parser reads tags that nothing before it predicts, as after `transfer`."""
    for name, pipe in nlp.pipeline:
        if {"upos", "tag"} & set(getattr(pipe, "features", ())):
            return True
        if getattr(pipe, "set_tags", "token.pos" in nlp.get_pipe_meta(name).assigns):
            return False
    return False
