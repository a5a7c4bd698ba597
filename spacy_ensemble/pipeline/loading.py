"""Loads a pipeline for a command, and says what it needs."""

import spacy
from spacy.language import Language

from spacy_ensemble.errors import InputError
from spacy_ensemble.files import PathLike


def load_pipeline(model: PathLike) -> Language:
    try:
        return spacy.load(str(model))
    except InputError:
        raise
    except Exception as error:
        cause = next((line for line in str(error).splitlines() if line.strip()), repr(error))
        raise InputError(f"{model}: cannot load this pipeline: {cause}") from error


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
