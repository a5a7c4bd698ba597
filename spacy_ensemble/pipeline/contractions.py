"""The words inside tokens on their way to JSON and back, since `Doc.to_json` knows only tokens."""

from collections.abc import Sequence

from spacy.tokens import Doc

from spacy_ensemble.blending.votes import Vote
from spacy_ensemble.pipeline.arcs import member_arcs, restore_arcs
from spacy_ensemble.pipeline.docs.attributes import write_column
from spacy_ensemble.pipeline.docs.keys import CONFIDENCE, UD_FORMS, key_of
from spacy_ensemble.pipeline.docs.syntactic_words import Word, words_of
from spacy_ensemble.pipeline.docs.trees import write_tree
from spacy_ensemble.pipeline.docs.words import Words
from spacy_ensemble.treebank import NO_HEAD, Column
from spacy_ensemble.treebank.sentence import BLANK, with_ud_root

_COLUMNS = {"lemma": Column.LEMMA, "upos": Column.UPOS, "xpos": Column.XPOS, "feats": Column.FEATS}


def contraction_words(doc: Doc) -> list[list[Word] | None]:
    """`doc._.ud_words` with None where a token says it all. Empty if all do."""
    spelled = [key_of(token, UD_FORMS) in doc.user_data for token in doc]
    if not any(spelled):
        return []
    return [words_of(t) if spelled[t.i] or spelled[t.head.i] else None for t in doc]


def restore_forms(doc: Doc, forms: Sequence[str | None]) -> None:
    arcs = member_arcs(doc)  # votes hold only for the words that they were stored on
    for token, form in zip(doc, forms, strict=True):
        if form is not None:
            doc.user_data.setdefault(key_of(token, UD_FORMS), tuple(form.split()) or (form,))
    restore_arcs(doc, arcs)


def restore_words(doc: Doc, by_token: Sequence[Sequence[Sequence] | None]) -> None:
    """The inverse of `doc._.ud_words` and of `contraction_words`."""
    arcs, found = member_arcs(doc), []
    for token, given in zip(doc, by_token, strict=True):
        present = words_of(token)
        wanted = present if given is None else [Word(*word) for word in given]
        if (forms := tuple(word.form for word in wanted)) != tuple(word.form for word in present):
            doc.user_data[key_of(token, UD_FORMS)] = forms
        found += wanted
    if not found:
        return
    words = Words([doc])
    for name, column in _COLUMNS.items():
        if any(cells := [getattr(word, name) for word in found]):
            write_column(words, column, [cell or BLANK for cell in cells])
    if any(word.head is not None for word in found):
        write_tree(words, _tree_of(words, found), with_confidence=False)
    if any(confidences := [word.confidence for word in found]):
        words.set_extension(CONFIDENCE, confidences)
    restore_arcs(doc, arcs)


def _tree_of(words: Words, found: list[Word]) -> Vote:
    heads = []
    for number, (word, start) in enumerate(zip(found, words.sentence_starts.tolist(), strict=True)):
        if word.head is None:
            heads.append(NO_HEAD)
        else:
            head = int(words.tokens.searchsorted(word.head)) + (word.head_word or 0)
            heads.append(0 if head == number else head - start + 1)
    return Vote.from_tree(heads, with_ud_root([word.label or BLANK for word in found]))
