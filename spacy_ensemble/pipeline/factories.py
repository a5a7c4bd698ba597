"""The component factories. spaCy loads this module for every pipeline, so each factory imports
its component only when it is called."""

from typing import Any

from spacy.language import Language
from thinc.api import Model

from spacy_ensemble.collector import collector_paused
from spacy_ensemble.pipeline.extensions import register_extensions

register_extensions()

_ENCODER = {"@architectures": "spacy_ensemble.Encoder.v1"}
_PARSE = ["token.head", "token.dep", "token.is_sent_start"]
_PARSER_SCORES = {"dep_uas": 0.0, "dep_las": 1.0}


def _parser_defaults(architecture: str) -> dict[str, Any]:
    model = {"@architectures": f"spacy_ensemble.{architecture}.v1", "tok2vec": _ENCODER}
    return {"model": model, "set_tags": False, "scheme": None}


def _prepare_for_trees(nlp: Language) -> None:
    from spacy_ensemble.pipeline.hooks import install_hooks
    from spacy_ensemble.pipeline.noun_chunks import install_noun_chunks

    install_noun_chunks(nlp.vocab)
    install_hooks()


def make_parser(nlp: Language, name: str, model: Model, set_tags: bool, scheme: str | None) -> Any:
    with collector_paused():
        from spacy_ensemble.pipeline.components.parser import Parser

    _prepare_for_trees(nlp)
    return Parser(nlp, model, name, set_tags=set_tags, scheme=scheme)


for _factory, _architecture in (("graph_parser", "Graph"), ("transition_parser", "Transition")):
    Language.factory(
        _factory,
        assigns=_PARSE,
        default_config=_parser_defaults(_architecture),
        default_score_weights={**_PARSER_SCORES, f"{_factory}_las": 0.0},
        func=make_parser,
    )


@Language.factory(
    "supertagger",
    assigns=["token._.supertag", "token.pos", "token.tag", "token.morph", "token.is_sent_start"],
    default_config={
        "model": {"@architectures": "spacy_ensemble.Supertagger.v1", "tok2vec": _ENCODER},
        "set_tags": True,
        "supertag_model": 1,
    },
    default_score_weights={"supertag_acc": 0.5, "tag_acc": 0.25, "pos_acc": 0.25},
)
def make_supertagger(
    nlp: Language, name: str, model: Model, set_tags: bool, supertag_model: int
) -> Any:
    with collector_paused():
        from spacy_ensemble.pipeline.components.supertagger import Supertagger

    return Supertagger(nlp, model, name, set_tags=set_tags, supertag_model=supertag_model)


@Language.factory(
    "ensemble_blender",
    assigns=[*_PARSE, "token._.arc_confidence"],
    default_config={"weights": None, "decoder": None, "blender": None},
    default_score_weights=_PARSER_SCORES,
)
def make_blender(
    nlp: Language,
    name: str,
    weights: str | list[float] | dict[str, float] | None,
    decoder: str | None,
    blender: str | None,
) -> Any:
    with collector_paused():
        from spacy_ensemble.pipeline.components.blender import EnsembleBlender

    _prepare_for_trees(nlp)
    return EnsembleBlender(name, weights=weights, decoder=decoder, blender=blender)


@Language.factory("pipeline_parser", assigns=_PARSE)
def make_pipeline_parser(nlp: Language, name: str, model: str) -> Any:
    with collector_paused():
        from spacy_ensemble.pipeline.components.pipeline_parser import PipelineParser

    _prepare_for_trees(nlp)
    return PipelineParser(name, model)


@Language.factory("arc_recorder", requires=["token.dep"], default_config={"clear": True})
def make_arc_recorder(nlp: Language, name: str, clear: bool) -> Any:
    with collector_paused():
        from spacy_ensemble.pipeline.components.arc_recorder import ArcRecorder

    return ArcRecorder(name, clear)


@Language.factory("treebank_lemmatizer", assigns=["token.lemma"])
def make_lemmatizer(nlp: Language, name: str) -> Any:
    with collector_paused():
        from spacy_ensemble.pipeline.components.lemmatizer import TreebankLemmatizer

    return TreebankLemmatizer(name)


@Language.factory("shared_encoder", assigns=["doc.tensor"], default_config={"model": _ENCODER})
def make_shared_encoder(nlp: Language, name: str, model: Model) -> Any:
    with collector_paused():
        from spacy_ensemble.pipeline.components.shared_encoder import SharedEncoder

    return SharedEncoder(nlp.vocab, model, name)


@Language.factory(
    "frozen_transformer",
    assigns=["doc.tensor", "token.is_sent_start"],
    default_config={
        "model": "FacebookAI/xlm-roberta-base",
        "layers": [],
        "trained_layers": 0,
        "rate": 0.0001,
    },
)
def make_frozen_transformer(
    nlp: Language, name: str, model: str, layers: list[int], trained_layers: int, rate: float
) -> Any:
    with collector_paused():
        from spacy_ensemble.pipeline.components.transformer import FrozenTransformer

    return FrozenTransformer(name, model, layers, trained_layers, rate)
