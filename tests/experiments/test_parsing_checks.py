"""A file that a person has partly checked is parsed around what was checked."""

import random

import pytest
from toy import is_tree, random_heads, rows, toy_treebank

from spacy_ensemble import InputError, parse_files
from spacy_ensemble.treebank import Column, read_sentences, write_sentences
from spacy_ensemble.treebank.annotations import arc_confidences


def parse(nlp, sentences, folder, **options):
    write_sentences(sentences, folder / "in.conllu")
    parse_files(nlp, folder / "in.conllu", folder / "out.conllu", **options)
    return list(read_sentences(folder / "out.conllu"))


def test_any_checked_arcs_stay_in_one_valid_tree(nlp, validate, tmp_path):
    rng, sentences = random.Random(0), toy_treebank(200)
    for sentence in sentences:
        heads, share = random_heads(rng, len(sentence)), rng.choice([0.1, 0.5, 1])
        sentence.set_tree(heads, ["vocative" if head else "root" for head in heads])
        sentence.set_misc("Checked", ["Arc" if rng.random() < share else None for _ in heads])
    for given, parsed in zip(sentences, parse(nlp, sentences, tmp_path), strict=True):
        assert is_tree(parsed.heads) and parsed.misc("Checked") == given.misc("Checked")
        assert [head == 0 for head in parsed.heads] == [label == "root" for label in parsed.labels]
        for word, mark in enumerate(given.misc("Checked")):
            if mark:
                assert parsed.heads[word] == given.heads[word]
                assert parsed.labels[word] == given.labels[word]
                assert arc_confidences(parsed)[word] == 1
            else:
                assert parsed.labels[word] != "vocative"
    validate(tmp_path / "out.conllu")


def test_the_rest_makes_room_for_a_new_root(nlp, tmp_path):
    (path := tmp_path / "given.conllu").write_text(
        rows(
            "1 I me X _ _ 3 obj _ Checked=Lemma",
            "2 saw x X _ Tense=Past 1 det _ Checked=Upos",
            "3 the _ _ _ _ _ _ _ Checked=Arc",
            "4 dog x X _ _ 0 root _ Checked=Arc,Feats",
            "",
        )
    )
    (parsed,) = parse(nlp, read_sentences(path), tmp_path)
    assert parsed.heads == [2, 4, 4, 0] and arc_confidences(parsed)[1] < 0.5
    assert parsed[Column.LEMMA] == ["me", "see", "the", "dog"]
    assert parsed[Column.UPOS] == ["PRON", "X", "DET", "NOUN"]
    assert set(parsed[Column.FEATS]) == {"_"}
    (parsed,) = parse(nlp, read_sentences(path), tmp_path, min_arc_confidence=1)
    assert parsed.heads[1] == -1 and parsed.heads[3] == 0


def test_checked_arcs_that_fit_no_tree_are_refused(nlp, tmp_path):
    (path := tmp_path / "given.conllu").write_text(
        rows("1 I _ _ _ _ 2 obj _ Checked=Arc", "2 saw _ _ _ _ 1 obj _ Checked=Arc", "")
    )
    with pytest.raises(InputError, match=r"given\.conllu:1: among the checked arcs, .* cycle"):
        parse_files(nlp, path, tmp_path / "out.conllu")
