"""Contractions, and tags outside UD, between Docs and CoNLL-U."""

import random

import numpy as np
import pytest
import spacy
from spacy.matcher import Matcher
from spacy.tokens import Doc, DocBin
from toy import is_tree, random_heads, text_of, toy_treebank

from spacy_ensemble.pipeline.docs.conll import annotated_docs, sentences_of
from spacy_ensemble.pipeline.docs.syntactic_words import words_of
from spacy_ensemble.pipeline.docs.words import Words
from spacy_ensemble.treebank import Column, read_trees, write_sentences
from spacy_ensemble.treebank.sentence import column_of

VOCAB = spacy.blank("xx").vocab


def rows_of(doc):
    return [sentence.to_conllu() for sentence in sentences_of(Words([doc]))]


@pytest.fixture(scope="module")
def trees(treebank):
    """Any tree over any mix of tokens, with some tags that spaCy refuses."""
    rng = random.Random(0)
    tokens = ["a", "b|", "du=de+le", "à=a+a+o", "dont=do+nt", "xy=p+q|"]
    made = treebank(*(" ".join(rng.choices(tokens, k=rng.randint(1, 9))) + " z" for _ in range(80)))
    for tree in made:
        heads = random_heads(rng, len(tree))
        tree.set_tree(heads, [rng.choice(["obj", "case"]) if head else "root" for head in heads])
        for column, cells in {
            Column.LEMMA: "klm",
            Column.UPOS: ["NOUN", "ADP", "DT", "_"],
            Column.XPOS: "XY",
            Column.FEATS: ["_", "Case=Nom|Number=Sing", "sg|nom|3", "a=1|a=2"],
        }.items():
            tree[column] = rng.choices(cells, k=len(tree))
    return made


def test_every_word_survives_docs_their_storage_and_their_parts(trees):
    expected, (doc,) = [tree.to_conllu() for tree in trees], annotated_docs(VOCAB, [trees]).docs
    stored = DocBin(store_user_data=True, docs=[doc]).to_bytes()
    (loaded,) = DocBin().from_bytes(stored).get_docs(spacy.blank("xx").vocab)
    assert rows_of(doc) == rows_of(loaded) == rows_of(doc.copy()) == expected
    assert rows_of(Doc.from_docs([doc, doc])) == expected * 2
    parts = [sent.as_doc(copy_user_data=True) for sent in doc.sents]
    assert [rows_of(part)[0] for part in parts] == expected
    assert rows_of(Doc.from_docs(parts)) == expected


def test_a_token_gives_its_words_and_shows_the_highest(trees):
    for tree, doc in zip(trees, annotated_docs(VOCAB, [[t] for t in trees]).docs, strict=True):
        places = [(token.i, place) for token in doc for place in range(len(words_of(token)))]
        words = [word for token in doc for word in words_of(token)]
        assert [word.form for word in words] == tree.forms
        assert [word.upos or "_" for word in words] == tree[Column.UPOS]
        assert [word.feats or "_" for word in words] == tree[Column.FEATS]
        assert [(word.head, word.head_word) for word in words] == [
            places[head - 1] if head else place
            for head, place in zip(tree.heads, places, strict=True)
        ]
        for token in doc:
            shown = token.lemma_, token.tag_, token.dep_, token.head.i
            assert shown in [(w.lemma, w.xpos, w.label, w.head) for w in words_of(token)]


def test_edits_and_cuts_still_give_trees(trees):
    rng = random.Random(1)
    for doc in annotated_docs(VOCAB, [[tree] for tree in trees]).docs:
        part = doc[rng.randrange(len(doc)) :].as_doc(copy_user_data=True)
        heads = random_heads(rng, len(doc))
        table = [
            [(head - 1 - i if head else 0) % 2**64, VOCAB.strings.add("conj" if head else "ROOT")]
            for i, head in enumerate(heads)
        ]
        doc.from_array(["HEAD", "DEP"], np.array(table, np.uint64))
        doc[0].lemma_ = "edited"
        words = Words([doc])
        words.lengths = np.array([len(words)])
        (edited,) = sentences_of(words)
        assert is_tree(edited.heads) and "edited" in edited[Column.LEMMA]
        assert all(
            is_tree(sentence.heads)
            for sentence in sentences_of(Words([part]))
            if -1 not in sentence.heads
        )


@pytest.mark.parametrize("model", ["relearned_model", "format_1_model"])
def test_a_contraction_is_one_token(model, request):
    nlp = spacy.load(request.getfixturevalue(model))
    doc, matcher = nlp("I saw the dog ov man."), Matcher(nlp.vocab)
    matcher.add("contraction", [[{"LOWER": "ov", "POS": "ADP", "DEP": "case"}]])
    assert [match[1:] for match in matcher(doc)] == [(4, 5)]
    assert [chunk.text for chunk in doc.noun_chunks] == ["I", "the dog", "man"]
    found = [(w.form, w.upos, w.head, w.label, w.confidence > 0.5) for w in words_of(doc[4])]
    assert found == [("of", "ADP", 5, "case", True), ("the", "DET", 5, "det", True)]


def test_tags_outside_ud_are_learned_and_written(cli, tmp_path):
    trees, gold, output = toy_treebank(40), tmp_path / "gold.conllu", tmp_path / "out.conllu"
    for tree in trees:
        tree[Column.UPOS] = [tag[:2].lower() for tag in tree[Column.UPOS]]
        tree[Column.FEATS] = ["pl|3" if "Plur" in cell else "sg|3" for cell in tree[Column.FEATS]]
    write_sentences(trees, gold)
    (tmp_path / "in.txt").write_text(text_of(trees), "utf-8")
    cli("train", gold, "--dev", gold, "-o", tmp_path / "model", "--epochs", 8, "--jobs", 1)
    for source in (gold, tmp_path / "in.txt"):
        cli("parse", tmp_path / "model", source, "-o", output, "--force")
        for column in (Column.UPOS, Column.FEATS, Column.LEMMA):
            found, expected = column_of(read_trees(output), column), column_of(trees, column)
            assert "_" not in found and np.mean(np.array(found) == expected) > 0.8
