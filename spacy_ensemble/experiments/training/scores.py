"""Scores a finished pipeline, for its `meta.json` and its card."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from spacy.language import Language

from spacy_ensemble.evaluation.attachment import score_sentences
from spacy_ensemble.evaluation.calibration import calibration_error
from spacy_ensemble.experiments.training.presets import components_of
from spacy_ensemble.pipeline.docs.attributes import copy_tags
from spacy_ensemble.pipeline.docs.conll import sentences_of
from spacy_ensemble.pipeline.docs.keys import CONFIDENCE
from spacy_ensemble.pipeline.docs.words import Words
from spacy_ensemble.pipeline.examples.corpus import TrainingData
from spacy_ensemble.pipeline.loading import reads_input_tags
from spacy_ensemble.treebank import Sentence

_MOST_TOKENS = 20_000  # in a treebank that marks none, for spaCy's limit on a Doc

Scores = dict[str, Any]  # `set`, `input`, `sentences_scored`, and what `evaluate` prints


def score_pipeline(nlp: Language, gold: TrainingData, name: str) -> list[Scores]:
    """On the gold words and, unless that would mean running a transformer again, on raw text."""
    if not gold.sentences:
        return []
    transformers = components_of(nlp.config, ["frozen_transformer"])
    words = gold.inputs(nlp.vocab)
    if needs_tags := reads_input_tags(nlp):
        copy_tags(words, gold.sentences)
    parsed = Words(list(nlp.pipe(words.docs, disable=transformers)))
    parsed.lengths = words.lengths
    scores, matches = score_sentences(gold.sentences, sentences_of(parsed))
    del scores["words"], scores["sentences"]
    confidences = parsed.get_extension(CONFIDENCE)
    if None not in confidences:
        scores["calibration_error"] = calibration_error(
            np.array(confidences), matches.fully_labelled
        )
    rows = {"gold words": scores}
    if not (transformers or needs_tags or components_of(nlp.config, ["transformer"])):
        from_text = sentences_of(Words(list(nlp.pipe(paragraphs_of(gold.sentences)))))
        rows["raw text"] = score_sentences(gold.sentences, from_text)[0]
    return [
        {"set": name, "input": kind, "sentences_scored": len(gold.sentences)}
        | {key: round(float(score), 4) for key, score in row.items()}
        for kind, row in rows.items()
    ]


def paragraphs_of(sentences: Sequence[Sentence]) -> list[str]:
    """The running text, in the paragraphs that the treebank marks."""
    paragraphs: list[list[str]] = []
    for sentence in sentences:
        opens = any(line.startswith(("# newdoc", "# newpar")) for line in sentence.comments)
        if opens or not paragraphs or len(paragraphs[-1]) >= _MOST_TOKENS:
            paragraphs.append([])
        paragraphs[-1] += (token.text + " " * token.space_after for token in sentence.tokens())
    return ["".join(tokens).rstrip() for tokens in paragraphs]
