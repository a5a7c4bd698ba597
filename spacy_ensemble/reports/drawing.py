"""What `templates/tree.js` needs to draw a sentence."""

from collections import Counter
from typing import Any
from unicodedata import bidirectional

from spacy_ensemble.treebank import Column, Sentence
from spacy_ensemble.treebank.sentence import BLANK


def drawable(sentence: Sentence) -> dict[str, Any]:
    text = sentence.text
    return {
        "text": text,
        "direction": direction_of(text),
        "tokens": [
            {"text": t.text, "first": t.start + 1, "last": t.end, "spaceAfter": t.space_after}
            for t in sentence.tokens()
        ],
        "forms": sentence.forms,
        "tags": ["" if tag == BLANK else tag for tag in sentence[Column.UPOS]],
        "heads": sentence.heads,
        "labels": sentence.labels,
    }


def direction_of(text: str) -> str:
    """By most of the letters, since a Hebrew sentence may well begin with a Latin name."""
    if text.isascii():
        return "ltr"
    classes = Counter(map(bidirectional, text))
    return "rtl" if classes["R"] + classes["AL"] > classes["L"] else "ltr"
