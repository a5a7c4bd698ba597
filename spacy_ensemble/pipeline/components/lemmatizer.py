"""`treebank_lemmatizer`: lemmas from the treebank's word list and endings."""

from collections.abc import Callable, Iterable

from spacy.language import Language
from spacy.training import Example

from spacy_ensemble.files import PathLike, pack, unpack
from spacy_ensemble.pipeline.components.base import Batched, Stored
from spacy_ensemble.pipeline.docs.attributes import read_column, write_column
from spacy_ensemble.pipeline.docs.words import Words
from spacy_ensemble.text.lemmas import learn_lemmas, lemmatize
from spacy_ensemble.treebank import Column


class TreebankLemmatizer(Batched, Stored):
    def __init__(self, name: str) -> None:
        self.name = name
        self.tables = learn_lemmas([])

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        """What it already knows stays, unless the examples say otherwise."""
        gold = Words([example.reference for example in get_examples()])
        triples = zip(gold.forms, _tags(gold), read_column(gold, Column.LEMMA), strict=True)
        for name, table in learn_lemmas(triple for triple in triples if triple[2] != "_").items():
            self.tables[name] |= table

    def annotate(self, words: Words) -> None:
        pairs = list(zip(words.forms, _tags(words), strict=True))
        lemmas = {pair: lemmatize(self.tables, *pair) for pair in set(pairs)}
        write_column(words, Column.LEMMA, list(map(lemmas.__getitem__, pairs)))

    def dump(self) -> bytes:
        return pack(self.tables, {})

    def restore(self, data: bytes, source: PathLike) -> None:
        self.tables = unpack(data, source)[0]


def _tags(words: Words) -> list[str]:
    columns = read_column(words, Column.UPOS), read_column(words, Column.XPOS)
    return list(map(" ".join, zip(*columns, strict=True)))
