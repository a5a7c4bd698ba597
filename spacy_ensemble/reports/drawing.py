"""What `templates/tree.js` and `text.js` need to draw a sentence."""

from collections import Counter
from typing import Any
from unicodedata import bidirectional

from spacy_ensemble.treebank import Column, Sentence
from spacy_ensemble.treebank.sentence import BLANK


def drawable(sentence: Sentence) -> dict[str, Any]:
    tokens = list(sentence.tokens())
    return {
        "direction": direction_of(sentence),
        "multiwords": [
            {"text": token.text, "first": token.start + 1, "last": token.end}
            for token in tokens
            if token.end > token.start + 1
        ],
        "unspaced": [token.end for token in tokens if not token.space_after],
        "forms": sentence.forms,
        "tags": ["" if tag == BLANK else tag for tag in sentence[Column.UPOS]],
        "heads": sentence.heads,
        "labels": sentence.labels,
    }


def direction_of(sentence: Sentence) -> str:
    """By most of the letters, since a Hebrew sentence may well begin with a Latin name."""
    text = "".join(sentence.forms)
    if text.isascii():
        return "ltr"
    classes = Counter(map(bidirectional, text))
    return "rtl" if classes["R"] + classes["AL"] > classes["L"] else "ltr"
