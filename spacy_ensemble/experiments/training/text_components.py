"""Learns a pipeline's tokens, sentences and lemmas from a treebank."""

import logging
from collections.abc import Sequence
from typing import Any, Literal, get_args

from spacy.language import Language

from spacy_ensemble.errors import InputError
from spacy_ensemble.evaluation.alignment import UNALIGNED, align_words
from spacy_ensemble.pipeline.components.lemmatizer import TreebankLemmatizer
from spacy_ensemble.pipeline.components.tokenizer import TOKENIZER_NAME, TreebankTokenizer
from spacy_ensemble.pipeline.docs.conll import sentences_of
from spacy_ensemble.pipeline.docs.sentences import Splitter
from spacy_ensemble.pipeline.docs.words import Words
from spacy_ensemble.text.running_text import RunningText
from spacy_ensemble.text.token_training import train_tokenizer
from spacy_ensemble.treebank import Sentence

logger = logging.getLogger(__name__)

TokenizerChoice = Literal["auto", "learned", "spacy"]

# Words F1. spaCy's tokenizer must win by this much, since it lacks what is built into ours.
_MARGIN = 0.005
_LEAST_TO_COMPARE = 20  # sentences


def learn_text_components(
    nlp: Language,
    train: Sequence[Sentence],
    dev: Sequence[Sentence],
    *,
    adapting: bool = False,
    tokenizer: TokenizerChoice = "auto",
) -> None:
    """Give the pipeline its tokenizer, and train its sentence splitters and lemmatizers.

    `tokenizer` is "learned", "spacy" for the language's rules, or "auto" for the learned one
    unless spaCy's does clearly better on `dev`. When `adapting`, all three keep what they know,
    and "auto" keeps the kind of tokenizer that the pipeline has.
    """
    if tokenizer not in get_args(TokenizerChoice):
        raise InputError(f"tokenizer is {tokenizer!r}; choose auto, learned or spacy")
    if not train:
        return
    splitting = [pipe for _, pipe in nlp.components if hasattr(pipe, "splitter")]
    if splitting:
        splitter = (splitting[0].splitter if adapting else Splitter()).trained_on(train)
        for pipe in splitting:
            pipe.splitter = splitter
    for _, pipe in nlp.components:
        if isinstance(pipe, TreebankLemmatizer):
            pipe.learn(train)
    logger.info("Tokenizer: %s", _choose_tokenizer(nlp, train, dev, adapting, tokenizer))


def _choose_tokenizer(
    nlp: Language,
    train: Sequence[Sentence],
    dev: Sequence[Sentence],
    adapting: bool,
    choice: TokenizerChoice,
) -> str:
    """Sets it, and says which and why."""
    is_learned = isinstance(nlp.tokenizer, TreebankTokenizer)
    rules = f"spaCy's rules for {nlp.lang!r}"
    if choice == "spacy" and is_learned:
        blank = type(nlp).from_config({"nlp": {"lang": nlp.lang}}, vocab=nlp.vocab)
        nlp.tokenizer, nlp.config["nlp"]["tokenizer"] = (
            blank.tokenizer,
            blank.config["nlp"]["tokenizer"],
        )
    if choice == "spacy" or (adapting and choice == "auto" and not is_learned):
        return f"kept {rules}"
    if adapting and is_learned:
        model = nlp.tokenizer.model
        if model.is_format_1 and choice == "auto":
            return "kept the learned one unchanged"
        start_from = None if model.is_format_1 else model
        abbreviations = nlp.tokenizer.language_abbreviations
        nlp.tokenizer.model = train_tokenizer(RunningText.of(train), abbreviations, start_from)
        return "kept the learned one, and taught it the new sentences"

    learned, scores = _learned(nlp, train), ""
    if choice == "auto" and not is_learned and (dev or len(train) >= _LEAST_TO_COMPARE):
        cut = len(train) * 4 // 5
        tried, gold = (learned, dev) if dev else (_learned(nlp, train[:cut]), train[cut:])
        ours, theirs = _words_f1(tried, gold), _words_f1(nlp.tokenizer, gold)
        scores = (
            f" (words F1 on held-out trees: learned {100 * ours:.2f}, spaCy's {100 * theirs:.2f})"
        )
        if theirs > ours + _MARGIN:
            return f"kept {rules}{scores}"
    nlp.tokenizer = learned
    nlp.config["nlp"]["tokenizer"] = {"@tokenizers": TOKENIZER_NAME}
    return f"kept the one learned from the treebank{scores}"


def _learned(nlp: Language, sentences: Sequence[Sentence]) -> TreebankTokenizer:
    learned = TreebankTokenizer(nlp.vocab, nlp.Defaults.tokenizer_exceptions)
    learned.model = train_tokenizer(RunningText.of(sentences), learned.language_abbreviations)
    return learned


def _words_f1(tokenizer: Any, gold: Sequence[Sentence]) -> float:
    found = sentences_of(Words([tokenizer(RunningText.of(gold).text)]))
    try:
        aligned = sum(word != UNALIGNED for word in align_words(gold, found))
    except InputError:  # the treebank's forms are not as CoNLL-U demands, so none can be compared
        return 0.0
    return 2 * aligned / (sum(map(len, gold)) + sum(map(len, found)))
