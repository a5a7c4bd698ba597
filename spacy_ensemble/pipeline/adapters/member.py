"""A member's network as a Thinc model: from words, and targets in training, to a prediction."""

from collections.abc import Callable
from dataclasses import asdict, fields
from functools import partial
from typing import Any

import numpy as np
import torch
from thinc.api import Model

from spacy_ensemble.models.analysis.ablation import AblatedNetwork
from spacy_ensemble.models.encoding.encoder import Encoder, EncoderSettings
from spacy_ensemble.models.inputs import Inventory, Targets
from spacy_ensemble.models.linear.templates import LinearSettings
from spacy_ensemble.models.network import HeadSettings, Network, NeuralNetwork
from spacy_ensemble.pipeline.adapters.encoder import encoder_inputs, encoder_model, lexicons_for
from spacy_ensemble.pipeline.adapters.shim import LazyTorchShim, one_thread
from spacy_ensemble.pipeline.docs.words import Words

# The layer below has dropout of its own.
_PASS_THROUGH = EncoderSettings(word_width=0, char_width=0, depth=0, dropout=0.0)


def neural_model(tok2vec: Model, head: HeadSettings) -> Model:
    """`tok2vec` is this package's encoder or any other Thinc one, such as a listener."""
    encoder = (
        tok2vec if tok2vec.name == "ensemble_encoder" else encoder_model(_PASS_THROUGH, tok2vec)
    )
    return _model(encoder, partial(_build_neural, encoder.attrs["settings"].value, head))


def linear_model(network: type[Network], settings: LinearSettings) -> Model:
    inputs_only = EncoderSettings(word_width=0, char_width=0, depth=0, features=settings.features)
    return _model(encoder_model(inputs_only, None), partial(_build_linear, network, settings))


def _model(encoder: Model, builder: Callable) -> Model:
    return Model(
        "ensemble_member",
        _forward,
        init=_initialize,
        layers=[encoder],
        shims=[LazyTorchShim(builder)],
    )


def inventory_in(config: dict[str, Any]) -> Inventory:
    return Inventory(*(tuple(config[field.name]) for field in fields(Inventory)))


def _build_neural(
    encoder: EncoderSettings,
    head: HeadSettings,
    config: dict[str, Any],
    lexicons: dict[str, np.ndarray],
) -> Network:
    network: Any = AblatedNetwork if getattr(head, "hide", None) else NeuralNetwork
    return network(Encoder(encoder, lexicons), head, inventory_in(config))


def _build_linear(
    network: Callable, settings: LinearSettings, config: dict[str, Any], lexicons: Any
) -> Network:
    return network(settings, inventory_in(config))


def _initialize(model: Model, X: Words, Y: Inventory) -> None:
    """A trained model keeps its weights and gains the new classes and words."""
    shim: Any = model.shims[0]
    inventory = inventory_in(shim.cfg).extended(Y) if shim.is_built else Y
    shim.build(asdict(inventory), lexicons_for(model.layers[0], X, shim.lexicons))
    shim.module.trace()  # so that what cannot be traced shows before training


def _forward(model: Model, job: tuple[Words, Any], is_train: bool) -> tuple[Any, Callable]:
    """In training the job holds targets and the result is the loss; else it says whether to tag."""
    words, request = job
    network = model.shims[0].in_mode(is_train)
    inputs, pass_gradient_on = encoder_inputs(model.layers[0], words, is_train)
    if not is_train and not network.needs_torch(inputs, request):
        return network.predict_without_torch(inputs, request), lambda _: None
    with one_thread(), torch.inference_mode(not is_train):
        if not isinstance(request, Targets):
            return network.predict(inputs, request), lambda _: None
        return network.learn(inputs, request), lambda _: pass_gradient_on()
