"""Scores for spaCy's training loop. LAS here is the CoNLL 2018 one, as in `evaluate`."""

from collections.abc import Iterable

from spacy.training import Example

from spacy_ensemble.evaluation.attachment import match_sentences
from spacy_ensemble.pipeline.docs.conll import sentences_of
from spacy_ensemble.pipeline.docs.votes import load_votes
from spacy_ensemble.pipeline.docs.words import Words


def attachment_scores(examples: Iterable[Example], name: str, from_vote: bool) -> dict[str, float]:
    """Under the component's name too, since equal keys would hide one another."""
    examples = list(examples)
    predicted = Words([example.predicted for example in examples])
    tree = load_votes(predicted, (name,))[name] if from_vote else None
    gold = sentences_of(Words([example.reference for example in examples]))
    scores = match_sentences(gold, sentences_of(predicted, tree)).scores()
    return {
        f"{owner}_{key}": scores[key] / 100 for owner in ("dep", name) for key in ("uas", "las")
    }
