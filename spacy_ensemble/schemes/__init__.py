"""UD trees in the 16 annotation schemes of Pretkalniņa and Rituma (2014), and back."""

from spacy_ensemble.schemes.conversion import (
    SCHEME_NAMES,
    from_scheme,
    rewrite_sentences,
    to_scheme,
)
from spacy_ensemble.schemes.files import rewrite_files
from spacy_ensemble.schemes.membership import CONSTRUCTIONS, ConstructionWords, construction_words

__all__ = [
    "CONSTRUCTIONS",
    "SCHEME_NAMES",
    "ConstructionWords",
    "construction_words",
    "from_scheme",
    "rewrite_files",
    "rewrite_sentences",
    "to_scheme",
]
