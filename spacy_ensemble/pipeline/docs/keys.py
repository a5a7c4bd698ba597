"""Where a Doc's user data holds this package's values."""

from spacy.tokens import Token

EXTENSION = "._."
CONFIDENCE = "arc_confidence"
SUPERTAG = "supertag"
UD_FORMS = "ud_forms"
FUSED_WORDS = "fused_words"
CONTINUES_TOKEN = "continues_token"


def key_of(token: Token, name: str) -> tuple[str, str, int, int]:
    """spaCy moves keys of this shape along in `Span.as_doc` and `Doc.from_docs`.

    The end is part of the key, so a merged or split token does not inherit a value.
    """
    return EXTENSION, name, token.idx, token.idx + len(token)
