"""Scores for spaCy's training loop. LAS here is the CoNLL 2018 one, as in `evaluate`."""

from collections.abc import Iterable, Sequence
from typing import Any

from spacy.pipeline.morphologizer import morphologizer_score
from spacy.pipeline.senter import senter_score
from spacy.pipeline.tagger import tagger_score
from spacy.training import Example

from spacy_ensemble.evaluation.attachment import match_sentences
from spacy_ensemble.pipeline.docs.conll import sentences_of
from spacy_ensemble.pipeline.docs.votes import load_votes
from spacy_ensemble.pipeline.docs.words import Words


def attachment_scores(examples: Iterable[Example], name: str, from_vote: bool) -> dict[str, Any]:
    """Under the component's name too, since equal keys would hide one another."""
    examples = list(examples)
    predicted = Words([example.predicted for example in examples])
    tree = load_votes(predicted, (name,))[name] if from_vote else None
    gold = sentences_of(Words([example.reference for example in examples]))
    scores = match_sentences(gold, sentences_of(predicted, tree)).scores()
    return senter_score(examples) | {
        f"{owner}_{key}": scores[key] / 100 for owner in ("dep", name) for key in ("uas", "las")
    }


def tag_scores(examples: Sequence[Example]) -> dict[str, Any]:
    """As spaCy's own tagger and morphologizer are scored."""
    return tagger_score(examples) | morphologizer_score(examples)
