"""Learns a pipeline's tokens, sentences and lemmas from a treebank."""

from collections.abc import Sequence
from typing import Any, Literal

from spacy.language import Language

from spacy_ensemble.evaluation.alignment import UNALIGNED, align_words
from spacy_ensemble.experiments.training.presets import component
from spacy_ensemble.pipeline.components.tokenizer import TOKENIZER_NAME, TreebankTokenizer
from spacy_ensemble.pipeline.docs.conll import sentences_of
from spacy_ensemble.pipeline.docs.words import Words
from spacy_ensemble.pipeline.examples.corpus import TrainingData
from spacy_ensemble.text.tokens import TokenModel
from spacy_ensemble.treebank import Sentence

TokenizerChoice = Literal["auto", "learned", "spacy"]


def learn_text_components(
    nlp: Language,
    train: Sequence[Sentence],
    dev: Sequence[Sentence],
    *,
    adapting: bool = False,
    tokenizer: TokenizerChoice = "auto",
) -> None:
    """The learned tokenizer replaces the present one unless that does better on `dev`."""
    examples = TrainingData(train).examples(nlp.vocab)
    for factory in ("treebank_lemmatizer", "frozen_transformer"):
        if pipe := component(nlp, factory):
            pipe.initialize(lambda: examples)
    if adapting or tokenizer == "spacy" or not (dev or tokenizer == "learned"):
        return
    learned = TreebankTokenizer(nlp.vocab)
    learned.model = TokenModel.train(train)
    if tokenizer == "learned" or _words_f1(learned, dev) >= _words_f1(nlp.tokenizer, dev):
        nlp.tokenizer = learned
        nlp.config["nlp"]["tokenizer"] = {"@tokenizers": TOKENIZER_NAME}


def _words_f1(tokenizer: Any, gold: Sequence[Sentence]) -> float:
    text = "".join(
        token.text + " " * token.space_after for sentence in gold for token in sentence.tokens()
    )
    found = sentences_of(Words([tokenizer(text)]))
    aligned = sum(word != UNALIGNED for word in align_words(gold, found))
    return 2 * aligned / (sum(map(len, gold)) + sum(map(len, found)))
