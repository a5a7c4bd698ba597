"""The registered architectures. docs/members.md describes their settings."""

from collections.abc import Collection
from typing import Any

from spacy.util import registry
from thinc.api import Model

from spacy_ensemble.decoding import DECODERS
from spacy_ensemble.errors import InputError
from spacy_ensemble.models.analysis.impact import POSITIONS
from spacy_ensemble.models.encoding.encoder import EncoderSettings
from spacy_ensemble.models.heads.graph import GraphSettings
from spacy_ensemble.models.heads.tagging import SupertagSettings
from spacy_ensemble.models.heads.transition import TransitionSettings
from spacy_ensemble.models.linear.graph import LinearGraphNetwork
from spacy_ensemble.models.linear.templates import LinearSettings
from spacy_ensemble.models.linear.transition import LinearTransitionNetwork
from spacy_ensemble.pipeline.adapters.encoder import encoder_model
from spacy_ensemble.pipeline.adapters.member import linear_model, neural_model
from spacy_ensemble.transitions.features import FEATURE_SETS

_ENCODER = EncoderSettings()


@registry.architectures("spacy_ensemble.Encoder.v1")
def make_encoder(
    word_width: int = _ENCODER.word_width,
    char_width: int = _ENCODER.char_width,
    features: list[str] = [],  # noqa: B006
    feature_width: int = _ENCODER.feature_width,
    vectors: str | None = _ENCODER.vectors,
    source: Model | None = None,
    vector_width: int = _ENCODER.vector_width,
    depth: int = _ENCODER.depth,
    width: int = _ENCODER.width,
    attention_width: int = _ENCODER.attention_width,
    neighbour_loss: float = _ENCODER.neighbour_loss,
    supertag_loss: float = _ENCODER.supertag_loss,
    tag_loss: float = _ENCODER.tag_loss,
    deep_tagger: bool = _ENCODER.deep_tagger,
    max_words: int | None = _ENCODER.max_words,
    max_ngrams: int | None = _ENCODER.max_ngrams,
    dropout: float | None = _ENCODER.dropout,
    word_dropout: float | None = _ENCODER.word_dropout,
    ngram_dropout: float = _ENCODER.ngram_dropout,
    substitution: float = _ENCODER.substitution,
    renaming: float = _ENCODER.renaming,
    perturbation: float = _ENCODER.perturbation,
    perturb_up_to: int = _ENCODER.perturb_up_to,
) -> Model:
    settings = {**locals(), "features": tuple(features)}
    del settings["source"]
    _require_one_of("vectors", vectors, (None,) if source else (None, "static", "tensor"))
    if not (word_width or char_width or features or vectors or source):
        raise InputError("the encoder has no input: give it words, characters, features or vectors")
    if neighbour_loss and not (depth and word_width):
        raise InputError("neighbour_loss needs word embeddings and a BiLSTM")
    return encoder_model(EncoderSettings(**settings), source)


@registry.architectures("spacy_ensemble.Supertagger.v1")
def make_supertagger(tok2vec: Model, hidden_width: int = 48) -> Model:
    return neural_model(tok2vec, SupertagSettings(hidden_width))


@registry.architectures("spacy_ensemble.Graph.v1")
def make_graph(
    tok2vec: Model,
    scorer: str = "biaffine",
    arc_width: int = 64,
    label_width: int = 48,
    sibling_width: int = 0,
    decoder: str = "cle",
    marginals: bool = False,
) -> Model:
    _require_one_of("scorer", scorer, ("biaffine", "mlp"))
    _require_one_of("decoder", decoder, ("eisner", "rearrange") if sibling_width else DECODERS)
    _require_one_of("marginals", marginals, (False,) if sibling_width else (False, True))
    head = GraphSettings(scorer, arc_width, label_width, sibling_width, decoder, marginals)
    return neural_model(tok2vec, head)


@registry.architectures("spacy_ensemble.Transition.v1")
def make_transition(
    tok2vec: Model,
    features: str = "minimal",
    hidden_width: int = 96,
    activation: str = "relu",
    reverse: bool = False,
    beam_width: int = 1,
    hide: str | None = None,
) -> Model:
    _require_one_of("hide", hide, (None, *POSITIONS))
    _require_one_of("features", features, FEATURE_SETS)
    _require_one_of("activation", activation, ("relu", "cube"))
    head = TransitionSettings(features, hidden_width, activation, reverse, beam_width, hide)
    return neural_model(tok2vec, head)


@registry.architectures("spacy_ensemble.LinearGraph.v1")
def make_linear_graph(
    features: list[str] = ["upos", "tag"],  # noqa: B006
    table_bits: int = 22,
    decoder: str = "cle",
) -> Model:
    _require_one_of("decoder", decoder, DECODERS)
    return linear_model(LinearGraphNetwork, LinearSettings(tuple(features), table_bits, decoder))


@registry.architectures("spacy_ensemble.LinearTransition.v1")
def make_linear_transition(
    features: list[str] = ["upos", "tag"],  # noqa: B006
    table_bits: int = 22,
    reverse: bool = False,
    beam_width: int = 1,
) -> Model:
    settings = LinearSettings(tuple(features), table_bits, reverse=reverse, beam_width=beam_width)
    return linear_model(LinearTransitionNetwork, settings)


def _require_one_of(setting: str, value: Any, choices: Collection) -> None:
    if value not in choices:
        raise InputError(f"{setting} is {value!r}; here it must be one of {list(choices)}")
