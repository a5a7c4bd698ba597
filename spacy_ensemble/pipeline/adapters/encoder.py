"""The encoder as a Thinc model. A member takes it into its own network; `shared_encoder` runs
it as an ordinary `tok2vec` layer for listeners."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from spacy.tokens import Doc
from thinc.api import Model, torch2xp, xp2torch

from spacy_ensemble.errors import InputError
from spacy_ensemble.models.encoding.encoder import Encoder, EncoderSettings, learn_lexicons
from spacy_ensemble.models.inputs import Inputs, length_buckets, tensor
from spacy_ensemble.pipeline.adapters.features import read_inputs, with_layer_output
from spacy_ensemble.pipeline.adapters.live_vectors import offered_vectors
from spacy_ensemble.pipeline.adapters.shim import LazyTorchShim, one_thread
from spacy_ensemble.pipeline.docs.words import Words

_SAMPLE_WORDS = 5000


def encoder_model(settings: EncoderSettings, source: Model | None) -> Model:
    return Model(
        "ensemble_encoder",
        _forward,
        init=_refuse_sample,
        dims={"nO": None},
        layers=[] if source is None else [source],
        shims=[LazyTorchShim(partial(_build, settings))],
        attrs={"settings": ReadOnly(settings)},
    )


class ReadOnly:
    """Thinc saves plain attributes with the weights. Settings come from the config alone."""

    def __init__(self, value: Any) -> None:
        self.value = value


def encoder_inputs(model: Model, words: Words, is_train: bool) -> tuple[Inputs, Callable[[], None]]:
    """The inputs, and what passes their gradient on to the layer below, if there is one."""
    settings = model.attrs["settings"].value
    live = offered_vectors(words) if is_train and settings.vectors == "tensor" else None
    if live is not None:
        return replace(read_inputs(words, settings.features, None), vectors=live), lambda: None
    inputs = read_inputs(words, settings.features, settings.vectors)
    if model.layers:
        return with_layer_output(inputs, words, model.layers[0], is_train)
    return inputs, lambda: None


def vector_sample(words: Words) -> Words:
    """The Docs from which an encoder takes the statistics of its vectors."""
    return Words(words.docs[: max(1, int(words.offsets.searchsorted(_SAMPLE_WORDS)))])


def lexicons_for(model: Model, words: Words, known: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    settings = model.attrs["settings"].value
    inputs = read_inputs(words, settings.features, None)
    sample = vector_sample(words)
    vectors = None
    if model.layers:
        layer = model.layers[0]
        if not known:
            layer.initialize(X=list(sample.docs[:10]))
        width = layer.maybe_get_dim("nO") or layer.predict(list(sample.docs[:1]))[0].shape[1]
        vectors = torch.zeros(2, width)
    elif settings.vectors:
        vectors = read_inputs(sample, (), settings.vectors).vectors
    return learn_lexicons(settings, replace(inputs, vectors=vectors), known)


def initialize_shared(model: Model, docs: list[Doc]) -> None:
    shim: Any = model.shims[0]
    shim.build({}, lexicons_for(model, Words(docs), shim.lexicons))
    model.set_dim("nO", shim.module.width)


def _build(
    settings: EncoderSettings, config: dict[str, Any], lexicons: dict[str, np.ndarray]
) -> Encoder:
    return Encoder(settings, lexicons)


def _refuse_sample(model: Model, X: Any = None, Y: Any = None) -> None:
    raise InputError("this encoder learns its words from all the data: use it in `shared_encoder`")


def _forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[list[Any], Callable]:
    encoder = model.shims[0].in_mode(is_train)
    words = Words(docs)
    with one_thread(), torch.inference_mode(not is_train):
        device = next(encoder.parameters()).device
        tokens = torch.zeros(int(words.token_offsets[-1]), encoder.width, device=device)
        if len(words):
            inputs, pass_gradient_on = encoder_inputs(model, words, is_train)
            vectors = encoder.embed(inputs)
            for part, places in map(inputs.select, length_buckets(inputs.lengths)):
                if is_train:
                    (states,) = encoder.last_layer(part, vectors[places])
                else:
                    (array,) = encoder.run(encoder.last_layer, part, vectors[places])
                    states = tensor(array, tokens)
                tokens[words.tokens[places]] = states

    def backprop(gradients: list[Any]) -> list[Doc]:
        with one_thread():
            tokens.backward(xp2torch(model.ops.xp.concatenate(gradients)))
        pass_gradient_on()
        return []

    return [
        torch2xp(tokens[start:end].detach()) for start, end in pairwise(words.token_offsets)
    ], backprop
