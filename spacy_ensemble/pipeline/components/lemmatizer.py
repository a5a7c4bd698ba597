"""`treebank_lemmatizer`: lemmas from the treebank's words and the edits that they show."""

import operator
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import compress
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.scorer import Scorer
from spacy.training import Example

from spacy_ensemble.files import PathLike, pack, unpack
from spacy_ensemble.numbering import numbered
from spacy_ensemble.pipeline.components.base import Batched, Stored
from spacy_ensemble.pipeline.docs.attributes import TAG_COLUMNS, TagTable, read_rows
from spacy_ensemble.pipeline.docs.conll import sentences_of
from spacy_ensemble.pipeline.docs.words import Words
from spacy_ensemble.text.hash_index import numbered_keys
from spacy_ensemble.text.lemma_endings import EndingTables
from spacy_ensemble.text.lemma_vouching import Tagged
from spacy_ensemble.text.lemmas import LemmaModel, Tag, marked_words
from spacy_ensemble.text.recent import Recent
from spacy_ensemble.text.sentences import START
from spacy_ensemble.treebank import Column, Sentence
from spacy_ensemble.treebank.checked import checked
from spacy_ensemble.treebank.sentence import BLANK, column_of


class TreebankLemmatizer(Batched, Stored):
    def __init__(self, name: str) -> None:
        self.name = name
        self._recent_rows: Recent[tuple[str, ...]] = Recent()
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
        is_start = np.array(column_of(sentences, Column.ID), str) == "1"
        is_marked = marked_words(*numbered(forms), is_start).tolist()
        triples = list(zip(forms, map(Tag, *tags, is_marked), lemmas, strict=True))
        # The first piece of a wrongly split word has the lemma of the whole.
        following = [*column_of(sentences, Column.DEPREL)[1:], BLANK][: len(lemmas)]
        has_lemma = [
            lemma.strip() not in (BLANK, "") and label != "goeswith"
            for lemma, label in zip(lemmas, following, strict=True)
        ]
        flags = (flag for sentence in sentences for flag in checked(sentence, Column.LEMMA))
        by_hand = compress(triples, map(operator.and_, has_lemma, flags))
        self._use(self.lemmas.trained_on(compress(triples, has_lemma), by_hand))

    def learn_base_forms(self, raw: Iterable[Tagged]) -> None:
        """After `learn`."""
        assert isinstance(self.lemmas, LemmaModel)
        self._use(self.lemmas.vouched_by(raw))

    def annotate(self, words: Words) -> None:
        if not len(words):
            return
        types, type_ids = words.types
        rows, row_ids = read_rows(words, TAG_COLUMNS, self._recent_rows)
        is_marked = marked_words(types.folded, type_ids, words.starts == START)
        firsts, classes = numbered_keys((type_ids * len(rows) + row_ids) * 2 + is_marked)
        forms = list(map(types.forms.__getitem__, type_ids[firsts].tolist()))
        tags = list(
            map(_tag, map(rows.__getitem__, row_ids[firsts].tolist()), is_marked[firsts].tolist())
        )

        def lemmatize(places: list[int]) -> list[str]:
            return self.lemmas.lemmatize([(forms[place], tags[place]) for place in places])

        # Hashes, since tuples that are kept would set off the garbage collector.
        lemmas = self._recent.recall(list(map(hash, zip(forms, tags, strict=True))), lemmatize)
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
        self._recent: Recent[str] = Recent()


@lru_cache(maxsize=4096)
def _tag(row: tuple[str, str, str], is_marked: bool) -> Tag:
    return Tag(*row, is_marked)
