"""`treebank_lemmatizer`: lemmas from the treebank's words and the edits that they show."""

import operator
from collections.abc import Callable, Iterable, Sequence
from itertools import compress
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.scorer import Scorer
from spacy.training import Example

from spacy_ensemble.files import PathLike, pack, unpack
from spacy_ensemble.numbering import numbered
from spacy_ensemble.pipeline.components.base import Batched, Stored
from spacy_ensemble.pipeline.docs.attributes import TAG_COLUMNS, TagTable, read_classes
from spacy_ensemble.pipeline.docs.conll import sentences_of
from spacy_ensemble.pipeline.docs.words import Words
from spacy_ensemble.text.lemma_endings import EndingTables
from spacy_ensemble.text.lemmas import LemmaModel, Tag, marked_words
from spacy_ensemble.text.sentences import START
from spacy_ensemble.treebank import Column, Sentence
from spacy_ensemble.treebank.checked import checked
from spacy_ensemble.treebank.sentence import BLANK, column_of

_MOST_REMEMBERED, _LONGEST_REMEMBERED = 50_000, 40


class TreebankLemmatizer(Batched, Stored):
    def __init__(self, name: str) -> None:
        self.name = name
        self._use(LemmaModel())

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        self.learn(sentences_of(Words([example.reference for example in get_examples()])))

    def learn(self, sentences: Sequence[Sentence]) -> None:
        """What it already knows stays, unless a person has checked another lemma."""
        forms, lemmas, *tags = (
            column_of(sentences, column) for column in (Column.FORM, Column.LEMMA, *TAG_COLUMNS)
        )
        is_start = np.array(column_of(sentences, Column.ID)) == "1"
        is_marked = marked_words(*numbered(forms), is_start).tolist() if forms else []
        triples = list(zip(forms, map(Tag, *tags, is_marked), lemmas, strict=True))
        has_lemma = [lemma.strip() not in (BLANK, "") for lemma in lemmas]
        flags = (flag for sentence in sentences for flag in checked(sentence, Column.LEMMA))
        by_hand = compress(triples, map(operator.and_, has_lemma, flags))
        self._use(self.lemmas.trained_on(compress(triples, has_lemma), by_hand))

    def annotate(self, words: Words) -> None:
        if not len(words):
            return
        types, type_ids = words.types
        rows, tag_ids = read_classes(words, TAG_COLUMNS)
        is_marked = marked_words(types.folded, type_ids, words.starts == START)
        tags = [
            Tag(upos, xpos, feats, marked) for upos, xpos, feats in rows for marked in (False, True)
        ]
        distinct, classes = numbered((type_ids * len(tags) + 2 * tag_ids + is_marked).tolist())
        pairs = [(types.forms[key // len(tags)], tags[key % len(tags)]) for key in distinct]
        lemmas: list[Any] = list(map(self._recent.get, pairs))
        if new := [place for place, lemma in enumerate(lemmas) if lemma is None]:
            if len(self._recent) > _MOST_REMEMBERED:
                self._recent.clear()
            found = self.lemmas.lemmatize([pairs[place] for place in new])
            for place, lemma in zip(new, found, strict=True):
                lemmas[place] = lemma
                if len(pairs[place][0]) <= _LONGEST_REMEMBERED:
                    self._recent[pairs[place]] = lemma
        TagTable(words.docs[0].vocab, [Column.LEMMA], lemmas).write(words, classes)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        return Scorer.score_token_attr(examples, "lemma")

    def dump(self) -> bytes:
        if isinstance(self.lemmas, EndingTables):
            return pack({"known": self.lemmas.known, "endings": self.lemmas.endings}, {})
        return pack({}, self.lemmas.to_arrays())

    def restore(self, data: bytes, source: PathLike) -> None:
        settings, arrays = unpack(data, source)
        self._use(LemmaModel.from_arrays(arrays) if arrays else EndingTables(**settings))

    def _use(self, lemmas: LemmaModel | EndingTables) -> None:
        self.lemmas = lemmas
        self._recent: dict[tuple[str, Tag], Any] = {}
