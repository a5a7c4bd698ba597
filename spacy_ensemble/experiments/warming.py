"""Runs a pipeline on every kind of input, so that nothing is left to compile later."""

from pathlib import Path

import numpy as np
from spacy.language import Language

from spacy_ensemble.compiling.cache import folders
from spacy_ensemble.compiling.interpreting import stop_interpreting
from spacy_ensemble.decoding import DECODERS, decode
from spacy_ensemble.errors import InputError
from spacy_ensemble.experiments.parsing.chunks import Chunk
from spacy_ensemble.experiments.parsing.texts import parse_inputs, read_document, read_text
from spacy_ensemble.pipeline.loading import Model, load, reads_input_tags
from spacy_ensemble.treebank import Column, Sentence

_SHORT = "Ann reads a book."
_LONG = (
    "“Don't write to ann@example.org,” said Dr. Núñez (aged 42), who had seen "
    "https://example.org/a?b=1 on 3.4.2020 and paid $1,250.50 for a well-known café's 咖啡 🙂!"
)
_TEXT = f"{_SHORT}  {_LONG}\nYes\n\n{_SHORT}"


def warm_up(model: Model) -> Path:
    """Compile all that `model` needs for parsing, and return the folder that keeps it.

    `model` is a pipeline's name or folder, or a loaded `nlp`.
    """
    if (folder := folders().writable) is None:
        raise InputError("no folder for compiled code can be written; set NUMBA_CACHE_DIR to one")
    exercise(load(model))
    return folder


def exercise(nlp: Language) -> list[Sentence]:
    """Returns some of the parsed sentences. Batches of one take paths of their own."""
    stop_interpreting()
    for decoder in _decoders_in(nlp):
        decode(np.zeros((2, 3)), decoder)  # only best heads that form no tree reach a decoder
    inputs: list[Chunk] = [[_tagged(text)] for text in ("Yes", _SHORT, _LONG)]
    if not reads_input_tags(nlp):
        inputs += [read_document(_SHORT), read_document(_TEXT)]
        inputs += [read_text(_TEXT, "lines"), read_text(_TEXT, "tokens"), read_text(_TEXT)]
    for batch in [*([items] for items in inputs), inputs]:
        parse_inputs(nlp, batch, output_format="jsonl")
    (sentences,) = parse_inputs(nlp, inputs[-1:])
    if isinstance(sentences, InputError):
        raise sentences
    return sentences  # type: ignore[return-value]


def _decoders_in(nlp: Language) -> set[str]:
    blenders = (getattr(pipe, "blender", None) for _, pipe in nlp.pipeline)
    models = (settings.get("model") for settings in nlp.config["components"].values())
    return {blender.decoder for blender in blenders if blender is not None} | {
        model["decoder"]
        for model in models
        if isinstance(model, dict) and model.get("decoder") in DECODERS
    }


def _tagged(text: str) -> Sentence:
    sentence = Sentence.from_forms(text.split())
    sentence[Column.UPOS] = ["NOUN"] * len(sentence)
    return sentence
