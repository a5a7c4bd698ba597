import numpy as np
import pytest
from toy import rows, text_of, toy_treebank

from spacy_ensemble.text.lemmas import learn_lemmas, lemmatize
from spacy_ensemble.text.sentences import INSIDE, LONGEST_FOUND, START, find_starts
from spacy_ensemble.text.tokens import TokenModel
from spacy_ensemble.treebank.conll import sentences_in


def words_of(model, text):
    return [word for p in model.split(text) for word in p.forms or [text[p.start : p.end]]]


def trained_on(*lines):
    return TokenModel.train(list(sentences_in(rows(*lines, "") * 20, "")))


def word(number, form):
    return f"{number} {form} _ _ _ _ _ _ _ _"


def test_the_tokenizer_gives_the_treebanks_words():
    model, unseen = TokenModel.train(toy_treebank(100)), toy_treebank(30, 5)
    assert words_of(model, text_of(unseen)) == [form for own in unseen for form in own.forms]


def test_an_ambiguous_contraction_is_split_only_in_its_context():
    model = trained_on(
        word(1, "parle"), word("2-3", "des"), word(2, "de"), word(3, "les"), word(4, "amis"), "",
        word(1, "mange"), word(2, "des"), word(3, "pommes"),
    )  # fmt: skip
    assert words_of(model, "parle des amis") == ["parle", "de", "les", "amis"]
    assert words_of(model, "mange des pommes") == ["mange", "des", "pommes"]


def test_an_unseen_multiword_token_is_split_by_its_ending():
    lines = []
    for stem in ("güzel", "evde", "hasta", "burada"):
        lines += [word(1, "bu"), word("2-3", stem + "dir"), word(2, stem), word(3, "dir"), ""]
    assert words_of(trained_on(*lines), "bu zengindir") == ["bu", "zengin", "dir"]


def test_an_endless_stretch_is_cut_unless_that_is_forbidden():
    given = np.zeros(1000, int)
    given[0], given[500:] = START, INSIDE
    starts = find_starts(
        np.zeros((1, 1), np.float32), ["a"] * 1000, np.ones(1000), np.zeros(1000, int), given
    )
    assert np.diff(np.flatnonzero(starts)).max() <= LONGEST_FOUND and not starts[500:].any()


@pytest.mark.parametrize(
    ("form", "lemma"), [("saw", "see"), ("Saw", "see"), ("jumped", "jump"), ("ed", "ed")]
)
def test_lemmas_come_from_the_list_or_from_endings(form, lemma):
    tables = learn_lemmas([("saw", "V", "see"), ("walked", "V", "walk"), ("played", "V", "play")])
    assert lemmatize(tables, form, "V") == lemma
