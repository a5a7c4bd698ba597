"""Joins trained members and a fitted blender into one pipeline."""

from spacy.language import Language

from spacy_ensemble.blending.fitting import Fit, fit_blender
from spacy_ensemble.blending.votes import Ballot, Vote
from spacy_ensemble.blending.weightings import as_spec
from spacy_ensemble.experiments.training.jobs import NOT_TRAINED
from spacy_ensemble.experiments.training.presets import component, components_of
from spacy_ensemble.pipeline.components.blender import read_ballot
from spacy_ensemble.pipeline.docs.attributes import copy_tags
from spacy_ensemble.pipeline.docs.votes import stored_members
from spacy_ensemble.pipeline.docs.words import Words
from spacy_ensemble.pipeline.examples.corpus import TrainingData
from spacy_ensemble.pipeline.loading import reads_input_tags
from spacy_ensemble.treebank import NO_HEAD

# These cost a microsecond or two a word, and keep crossing arcs. `fit` tries the rest.
_WEIGHTINGS = ("trust", "count", "loglinear")
_DECODERS = ("cle",)
# From so many dev words on, the ranker leads in cross-validation, so the others must beat it.
_ENOUGH_FOR_A_RANKER = 5000
_RANKER_FIRST = ("loglinear", "trust", "count")


def install_members(nlp: Language, weights: dict[str, bytes]) -> None:
    for name, data in weights.items():
        nlp.get_pipe(name).from_bytes(data, exclude=NOT_TRAINED)


def collect_votes(nlp: Language, data: TrainingData) -> tuple[Words, Ballot]:
    """Run all that comes before the blender. A transformer is skipped if its vectors are there."""
    words = data.inputs(nlp.vocab)
    if reads_input_tags(nlp):
        copy_tags(words, data.sentences)
    skipped = components_of(nlp.config, ["ensemble_blender", "treebank_lemmatizer"])
    if data.tensor is not None:
        skipped += components_of(nlp.config, ["frozen_transformer"])
    parsed = Words(list(nlp.pipe(words.docs, disable=skipped)))
    parsed.lengths = words.lengths
    return parsed, read_ballot(parsed, stored_members(parsed)[0])


def fit_pipeline_blender(nlp: Language, dev: TrainingData) -> Fit | None:
    """Fit what the blender's config leaves open, and disable members that get no weight.

    With fewer than two annotated sentences, the blender stays as it is.
    """
    pipe = component(nlp, "ensemble_blender")
    annotated = sum(set(sentence.heads) != {NO_HEAD} for sentence in dev.sentences)
    if pipe is None or annotated < 2 or pipe.settings["blender"] is not None:
        return None
    for name in set(pipe.blender.idle) & set(nlp.disabled):
        nlp.enable_pipe(name)
    weights, decoder = pipe.settings["weights"], pipe.settings["decoder"]
    preferred = _RANKER_FIRST if dev.words >= _ENOUGH_FOR_A_RANKER else _WEIGHTINGS
    fit = fit_blender(
        collect_votes(nlp, dev)[1],
        Vote.from_sentences(dev.sentences),
        weightings=preferred if weights is None else [as_spec(weights)],
        decoders=_DECODERS if decoder is None else [decoder],
    )
    pipe.blender = fit.blender
    for name in reversed(fit.blender.idle):
        if name in nlp.pipe_names and not _does_more_than_vote(nlp, name):
            nlp.disable_pipe(name)
    return fit


def _does_more_than_vote(nlp: Language, name: str) -> bool:
    """Whether it writes the tags, clears a parse for the next parser, or feeds another member."""
    member = nlp.get_pipe(name)
    features = {feature for _, pipe in nlp.pipeline for feature in getattr(pipe, "features", ())}
    return (
        getattr(member, "set_tags", False)
        or getattr(member, "clear", False)
        or any(feature.partition(":")[2] == name for feature in features)
        or ("supertag" in features and nlp.get_pipe_meta(name).factory == "supertagger")
    )
