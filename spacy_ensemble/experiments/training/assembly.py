"""Joins trained members and a fitted blender into one pipeline."""

from spacy.language import Language

from spacy_ensemble.blending.blender import Blender
from spacy_ensemble.blending.fitting import Fit, fit_blender
from spacy_ensemble.blending.votes import Ballot, Vote
from spacy_ensemble.experiments.training.presets import component, components_of
from spacy_ensemble.pipeline.components.blender import read_ballot
from spacy_ensemble.pipeline.docs.attributes import copy_tags
from spacy_ensemble.pipeline.docs.votes import stored_members
from spacy_ensemble.pipeline.docs.words import Words
from spacy_ensemble.pipeline.examples.corpus import TrainingData
from spacy_ensemble.pipeline.loading import reads_input_tags

# These cost a microsecond or two a word, and keep crossing arcs. `fit` tries the rest.
_WEIGHTINGS = ("count", "sum", "loglinear")
_DECODERS = ("cle",)


def install_members(nlp: Language, weights: dict[str, bytes]) -> None:
    for name, data in weights.items():
        nlp.get_pipe(name).from_bytes(data, exclude=["vocab"])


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
    pipe = component(nlp, "ensemble_blender")
    if pipe is None:
        return None
    pipe.blender = Blender()
    if len(dev.sentences) < 2:
        return None
    ballot = collect_votes(nlp, dev)[1]
    # A preset's members are about equally good, so its best one is as lucky as its best blend.
    fit = fit_blender(ballot, Vote.from_sentences(dev.sentences), _WEIGHTINGS, _DECODERS, caution=0)
    pipe.blender = fit.blender
    return fit
