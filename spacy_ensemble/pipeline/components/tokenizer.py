"""A tokenizer that gives the treebank's words, multiword tokens split."""

from collections.abc import Callable

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import registry
from spacy.vocab import Vocab

from spacy_ensemble.files import PathLike, pack, unpack
from spacy_ensemble.pipeline.components.base import Stored
from spacy_ensemble.pipeline.docs.conll import doc_of_pieces
from spacy_ensemble.text.tokens import TokenModel

TOKENIZER_NAME = "spacy_ensemble.TreebankTokenizer.v1"


class TreebankTokenizer(Stored):
    """Until it gets a trained `model`, it splits at whitespace."""

    def __init__(self, vocab: Vocab) -> None:
        self.vocab = vocab
        self.model = TokenModel(np.zeros((1, 4), np.float32), {}, False)

    def __call__(self, text: str) -> Doc:
        return doc_of_pieces(self.vocab, text, self.model.split(text))

    def dump(self) -> bytes:
        settings = {
            "contractions": self.model.contractions,
            "joins_spaces": self.model.joins_spaces,
        }
        return pack(settings, {"weights": self.model.weights})

    def restore(self, data: bytes, source: PathLike) -> None:
        settings, arrays = unpack(data, source)
        self.model = TokenModel(**arrays, **settings)


@registry.tokenizers(TOKENIZER_NAME)
def make_tokenizer() -> Callable[[Language], TreebankTokenizer]:
    return lambda nlp: TreebankTokenizer(nlp.vocab)
