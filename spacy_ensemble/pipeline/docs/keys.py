"""Where a Doc's user data holds this package's values."""

from spacy.tokens import Token

EXTENSION = "._."
CONFIDENCE = "arc_confidence"
SUPERTAG = "supertag"
UD_FORMS = "ud_forms"  # a token's words, where they differ from its text
CONTINUES_TOKEN = "continues_token"  # on the further words of a multiword token, such as "n't"
FUSED_WORDS = "fused_words"  # a token's details: by name, a list with a value for each of its words

# Further entries of the details. Other tokens are named by their distance in characters.
SHOWN = "shown"  # which word's tags and arc the token has
HEADS, LABELS = "heads", "label"  # a head is a token and one of its words, or None
DEPENDENTS = "dependents"  # pairs of a token and the word that it hangs on, if that is not shown
FORMAT_1_HEADS = "head"  # numbered as in CoNLL-U


def key_of(token: Token, name: str) -> tuple[str, str, int, int]:
    """spaCy moves keys of this shape along in `Span.as_doc` and `Doc.from_docs`.

    The end is part of the key, so a merged or split token does not inherit a value.
    """
    return EXTENSION, name, token.idx, token.idx + len(token)
