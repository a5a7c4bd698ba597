"""`shared_encoder`: one encoder that several members train together, through listeners."""

from collections.abc import Callable, Iterable

from spacy.language import Language
from spacy.pipeline import Tok2Vec
from spacy.training import Example

from spacy_ensemble.pipeline.adapters.encoder import initialize_shared


class SharedEncoder(Tok2Vec):
    """spaCy's `tok2vec` shows its model ten Docs; this encoder learns its words from all."""

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        initialize_shared(self.model, [example.predicted for example in get_examples()])
