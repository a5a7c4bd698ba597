"""What a person has checked, as `Checked=Arc,Upos,Feats,Lemma` in a word's MISC records it."""

from spacy_ensemble.treebank.sentence import BLANK, Column, Sentence

CHECKED_KEY = "Checked"
MARKS = {
    Column.HEAD: "Arc",
    Column.DEPREL: "Arc",
    Column.UPOS: "Upos",
    Column.FEATS: "Feats",
    Column.LEMMA: "Lemma",
}


def has_checks(sentence: Sentence) -> bool:
    """A quick test that lets most sentences pass by. It is never False for a checked one."""
    return f"{CHECKED_KEY}=" in "".join(sentence[Column.MISC])


def checked(sentence: Sentence, column: Column) -> list[bool]:
    """For each word, whether a person has checked its cell in `column`, one of `MARKS`.

    HEAD and DEPREL are checked together, and an open head never is.
    """
    mark = MARKS[column]
    if not has_checks(sentence):
        return [False] * len(sentence)
    return [
        mark in (marks or "").split(",") and (mark != "Arc" or head != BLANK)
        for marks, head in zip(sentence.misc(CHECKED_KEY), sentence[Column.HEAD], strict=True)
    ]
